// The choices of a training.
import { div, h } from "../shell/dom.js";
import { checkbox, field, numberInput, select, tick } from "../shell/form.js";

/** A column of numbers with more values than this is taken for a quantity, not for labels. */
const MOST_LABELS = 12;

/** @typedef {Record<string, string | number | boolean>} Settings */

/** @param {(type: string) => void} typeChanged */
export function createSettings(typeChanged) {
  const type = select([
    ["classification", "a class"],
    ["regression", "a number"],
    ["one_class", "outliers"],
  ]);
  const kernel = select(["rbf", "linear", "poly", "sigmoid"]);
  const [C, gamma] = [numberInput(""), numberInput("")];
  const epsilon = numberInput("0.1");
  const nu = Object.assign(numberInput("0.5"), { value: "0.1", max: "1" });
  const numbers = { C, gamma, epsilon, nu };
  const [tune, probability] = [checkbox(true), checkbox()];

  function update() {
    C.disabled = tune.disabled = type.value === "one_class";
    epsilon.disabled = type.value !== "regression";
    nu.disabled = type.value !== "one_class";
    gamma.disabled = kernel.value === "linear";
    probability.disabled = type.value !== "classification";
    const tuned = tune.checked && !tune.disabled;
    C.placeholder = tuned ? "tuned" : "1";
    gamma.placeholder = tuned ? "tuned" : "automatic";
    typeChanged(type.value);
  }

  /** @param {unknown[]} values some of the target's */
  function suit(values) {
    const quantity =
      new Set(values.filter((value) => typeof value === "number")).size > MOST_LABELS;
    if (values.length && type.value !== "one_class")
      type.value = quantity ? "regression" : "classification";
    update();
  }

  /** @returns {Settings} */
  function values() {
    const typed = Object.entries(numbers).filter(([, box]) => box.value && !box.disabled);
    const flags = Object.entries({ tune, probability }).filter(([, b]) => b.checked && !b.disabled);
    return Object.fromEntries([
      ...Object.entries({ type, kernel }).map(([name, { value }]) => [name, value]),
      ...typed.map(([name, box]) => [name, box.valueAsNumber]),
      ...flags.map(([name]) => [name, true]),
    ]);
  }

  const element = h(
    "div",
    { className: "lines", onchange: update },
    div(
      "fields",
      field("Predict", type),
      field("Kernel", kernel),
      field("C", C),
      field("gamma", gamma),
      field("Free error (epsilon)", epsilon),
      field("Outlier share (nu)", nu),
    ),
    tick("Tune by cross-validation", tune),
    tick("Learn probabilities", probability),
  );
  return { element, values, suit, reset: () => (type.value = "classification") };
}
