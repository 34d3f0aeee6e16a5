// Trains a support vector machine on a CSV, and shows what it has learned.
import { card, div, h, page } from "../shell/dom.js";
import { jsonButton } from "../shell/download.js";
import { exampleButtons, form } from "../shell/form.js";
import { number, percent, whole } from "../shell/format.js";
import { outcome } from "../shell/outcome.js";
import { createRunner } from "../shell/runner.js";
import { typicalRow } from "../tables/columns.js";
import { kiln, orchard, rents } from "../tables/examples.js";
import { Intake } from "../tables/intake.js";
import { reportCard } from "../tables/report.js";
import { csvCall, sampleRows } from "../tables/upload.js";
import { holdoutCard } from "./holdout.js";
import { predictCard } from "./predict.js";
import { createSettings } from "./settings.js";
import { surfaceCard } from "./surface.js";

/** @typedef {import("./types.js").Trained} Trained */

const EXAMPLES = { "Kiln: two classes": kiln, "Orchard: three": orchard, "Rents: a number": rents };

/** @param {Trained} trained */
function summary(trained) {
  const { model, model_id, tuning, table } = trained;
  const { score, C, gamma } = tuning?.best ?? {};
  return outcome(
    trained,
    [
      score != null &&
        (model.classes
          ? ["Best tuning score", percent(score)]
          : ["Best tuning R²", number(score, 3)]),
      C !== undefined && ["C", number(C, 3)],
      gamma !== undefined && ["gamma", number(gamma, 3)],
      ["Support vectors", `${whole(model.support.length)} of ${whole(table.rows_used)}`],
      ["Stored as", h("code", {}, model_id)],
    ],
    jsonButton("Download the model", `svm-${model_id}.json`, model),
  );
}

/** @param {Intake} intake @param {() => import("./settings.js").Settings} chosen
 * @param {import("../types.js").Work} work */
async function train(intake, chosen, work) {
  work.say("Training…");
  const upload = await intake.upload();
  const settings = chosen();
  const query = Object.fromEntries(Object.entries(settings).map(([k, v]) => [k, String(v)]));
  /** @type {Trained} */
  const trained = await work.solve(csvCall("svm/train", upload, query));
  work.say("Drawing…");
  const { X, rows } = await sampleRows(upload, trained.table, query.type, work.signal);
  const support = new Set(trained.model.support);
  const examples = X.map((row, k) => ({ row, supports: support.has(rows[k]) }));
  const typical = typicalRow(trained.model.recipe.columns, X);
  return [
    summary(trained),
    await surfaceCard(trained, examples, typical, work.signal),
    div(
      "stack",
      query.type !== "one_class" && holdoutCard(trained, X, settings, work.signal),
      predictCard(trained, typical, upload.spelling),
    ),
    reportCard(trained.table),
  ];
}

/** @returns {import("../types.js").View} */
export function svmView() {
  const settings = createSettings((type) => intake.wantTarget(type !== "one_class"));
  /** @type {Intake} */
  const intake = new Intake("Column to learn", () => true, settings.suit);
  const runner = createRunner("Train", "Drop a CSV file and train on it, or try an example.");
  const run = () => runner.run((work) => train(intake, settings.values, work));
  settings.suit([]);
  const element = page(
    "Support vector machine",
    "Learn to predict one column of a table from the others.",
    exampleButtons(EXAMPLES, (make) => {
      settings.reset();
      intake.load(make());
      return run();
    }),
    div(
      "bench",
      card("Table", form(run, intake.element, settings.element, runner.controls), runner.command),
      runner.results,
    ),
  );
  return { element };
}
