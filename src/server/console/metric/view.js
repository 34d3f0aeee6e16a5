// Learns a metric from a CSV.
import { card, div, h, note, page } from "../shell/dom.js";
import { jsonButton } from "../shell/download.js";
import { exampleButtons, field, form, numberInput } from "../shell/form.js";
import { number, percent } from "../shell/format.js";
import { outcome } from "../shell/outcome.js";
import { createRunner } from "../shell/runner.js";
import { table } from "../shell/table.js";
import { leaves, orchard } from "../tables/examples.js";
import { Intake } from "../tables/intake.js";
import { reportCard } from "../tables/report.js";
import { csvCall, sampleRows } from "../tables/upload.js";
import { groupCards } from "./groups.js";

/** @typedef {import("./groups.js").Learned} Learned */

/** @param {Learned} learned */
function summary(learned) {
  const { accuracy_before: before, accuracy_after: after, model, model_id } = learned;
  const known = before !== undefined && after !== undefined;
  return outcome(
    learned,
    [
      known && ["Training rows nearest their own group", `${percent(before)} → ${percent(after)}`],
      ["Rank", `${model.rank} of ${model.features.length}`],
      ["Objective", number(learned.objective)],
      ["Stored as", h("code", {}, model_id)],
    ],
    jsonButton("Download the model", `metric-${model_id}.json`, model),
  );
}

/** @param {Learned["model"]} model */
function weightsCard({ features, A }) {
  const weights = features.map((name, j) => ({ name, weight: Math.sqrt(Math.max(0, A[j][j])) }));
  weights.sort((a, b) => b.weight - a.weight);
  const element = card(
    "What the distance looks at",
    table("Weights", ["Feature", "", "Weight"], weights, ({ name, weight }) => [
      name,
      h("progress", { value: weight / (weights[0].weight || 1), ariaHidden: "true" }),
      Number(weight.toFixed(3)),
    ]),
    note(
      "How far a row moves when that feature alone changes by one standard deviation, or from 0 to 1.",
    ),
  );
  element.classList.add("wide");
  return element;
}

/** @param {Intake} intake @param {Record<string, string>} query @param {import("../types.js").Work} work */
async function learn(intake, query, work) {
  work.say("Learning…");
  const upload = await intake.upload();
  /** @type {Learned} */
  const learned = await work.solve(csvCall("metric/learn", upload, query));
  work.say("Drawing…");
  const { X } = await sampleRows(upload, learned.table, "classification", work.signal);
  const groups = await groupCards(learned, X, work.signal);
  return [summary(learned), groups, weightsCard(learned.model), reportCard(learned.table)];
}

/** @returns {import("../types.js").View} */
export function metricView() {
  const intake = new Intake(
    "Column with the groups",
    ({ type }) => type !== "number" && type !== "date",
  );
  const neighbors = Object.assign(numberInput("the whole group"), {
    value: "3",
    min: "1",
    step: "1",
  });
  const push = numberInput("1");
  const settings = div(
    "fields",
    field("Neighbours to pull in", neighbors),
    field("Push on others", push),
  );
  const runner = createRunner(
    "Learn",
    "Drop a CSV file whose rows are in groups, or try an example.",
  );
  const run = () =>
    runner.run((work) => learn(intake, { neighbors: neighbors.value, push: push.value }, work));
  const element = page(
    "Metric learning",
    "Find the distance under which rows are near their own group and far from the others.",
    exampleButtons({ Leaves: leaves, Orchard: orchard }, (make) => {
      intake.load(make());
      return run();
    }),
    div(
      "bench",
      card("Table", form(run, intake.element, settings, runner.controls), runner.command),
      runner.results,
    ),
  );
  return { element };
}
