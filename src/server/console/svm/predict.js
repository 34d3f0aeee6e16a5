// Predicts from a form with the recipe's columns, or for a whole file.
import { ask, post } from "../shell/api.js";
import { curl } from "../shell/curl.js";
import { button, card, div, fill, h } from "../shell/dom.js";
import { csvButton } from "../shell/download.js";
import { field, form, select } from "../shell/form.js";
import { number, percent, whole } from "../shell/format.js";
import { facts, failure, warnings } from "../shell/outcome.js";
import { table } from "../shell/table.js";
import { choicesOf } from "../tables/columns.js";
import { csvCall } from "../tables/upload.js";

/** @typedef {import("../tables/types.js").Value} Value */
/** @typedef {import("./types.js").Predicted} Predicted */
/** @typedef {import("./types.js").Trained} Trained */

/** @param {import("../tables/types.js").Column} column @param {Value | null} typical */
function controlOf(column, typical) {
  const choices = choicesOf(column)?.map(String);
  const control = choices
    ? select([["", "(empty)"], ...choices])
    : h("input", column.type === "number" ? { type: "number", step: "any" } : {});
  control.value = String(typical ?? "");
  /** A number goes as one, so that it does not matter how the file wrote its decimals. */
  const value = () => (control.type === "number" ? Number(control.value) : control.value);
  return { name: column.name, control, value: () => (control.value === "" ? null : value()) };
}

/** @param {Trained["model"]} model @param {Value} prediction */
function wordFor({ type }, prediction) {
  if (type === "one_class") return prediction === 1 ? "usual" : "outlier";
  return type === "regression" ? number(Number(prediction)) : String(prediction);
}

/** @param {Trained["model"]} model @param {Predicted} reply */
function single(model, { predictions, classes = [], probabilities }) {
  const chances = classes.map((name, k) => ({ name, chance: probabilities?.[0][k] ?? 0 }));
  const likeliest = probabilities ? chances.sort((a, b) => b.chance - a.chance).slice(0, 4) : [];
  /** @type {import("../shell/outcome.js").Fact[]} */
  const odds = likeliest.map(({ name, chance }) => [`Chance of ${name}`, percent(chance)]);
  return facts([["Prediction", wordFor(model, predictions[0])], ...odds]);
}

/** @param {Trained["model"]} model @param {Predicted} reply */
function many(model, { predictions, table: { lines } = {} }) {
  const title = model.recipe.target ?? "prediction";
  // Where lines were passed over, a bare column would not line up with the file.
  const rows = () =>
    lines
      ? [["line", title], ...predictions.map((one, k) => [lines[k], one])]
      : [[title], ...predictions.map((one) => [one])];
  return [
    table("Predictions", [lines ? "Line" : "Row", "Prediction"], predictions, (one, k) => [
      whole(lines?.[k] ?? k + 1),
      wordFor(model, one),
    ]),
    div("row", csvButton("Download the predictions", "predictions.csv", rows)),
  ];
}

/** @param {Trained} trained @param {import("../tables/types.js").Row} typical
 * @param {Record<string, string>} spelling of the training file */
export function predictCard({ model, model_id }, typical, spelling) {
  const controls = model.recipe.columns.map((column) => controlOf(column, typical[column.name]));
  const picker = h("input", { type: "file", hidden: true });
  const answer = h("div", { className: "lines", ariaLive: "polite" });
  let latest = 0;

  /** @param {import("../types.js").Call} call @param {typeof single | typeof many} show */
  async function predict(call, show) {
    const turn = ++latest;
    /** @type {Promise<Predicted>} */
    const asked = ask(call);
    const shown = await asked.then(
      (reply) => [show(model, reply), warnings(reply.warnings)],
      failure,
    );
    if (turn === latest) fill(answer, shown, curl(call));
  }

  function predictForm() {
    const X = Object.fromEntries(controls.map(({ name, value }) => [name, value()]));
    return predict(post("svm/predict", { model_id, X }), single);
  }

  picker.onchange = () => {
    const body = picker.files?.[0];
    if (body)
      void predict(csvCall("svm/predict", { body, spelling, roles: {} }, { model_id }), many);
    picker.value = "";
  };
  const fields = div("fields", ...controls.map(({ name, control }) => field(name, control)));
  const actions = div(
    "row",
    h("button", { className: "primary" }, "Predict"),
    button("Predict a whole file", () => picker.click()),
    picker,
  );
  return card("Predict", form(predictForm, fields, actions), answer);
}
