// Labelled controls.
import { button, div, h } from "./dom.js";

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return h("label", { className: "field" }, h("span", {}, label), control);
}

/** @param {string} label @param {HTMLInputElement} box */
export function tick(label, box) {
  return h("label", { className: "tick" }, box, h("span", {}, label));
}

/** @param {boolean} [checked] */
export function checkbox(checked = false) {
  return h("input", { type: "checkbox", checked });
}

/** @param {string} placeholder what holds if it is left empty */
export function numberInput(placeholder) {
  return h("input", { type: "number", step: "any", min: "0", placeholder });
}

/** @param {(string | [value: string, label: string])[]} choices */
export function options(choices) {
  return choices.map((choice) => {
    const [value, label] = typeof choice === "string" ? [choice, choice] : choice;
    return h("option", { value }, label);
  });
}

/** @param {Parameters<typeof options>[0]} choices */
export function select(choices) {
  return h("select", {}, options(choices));
}

/** A form that stays on the page. Ctrl+Enter submits it from a text area.
 * @param {() => unknown} submit @param {import("../types.js").Child[]} children */
export function form(submit, ...children) {
  const element = h("form", {}, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  });
  return element;
}

/** @template T @param {Record<string, T>} examples @param {(example: T) => unknown} run */
export function exampleButtons(examples, run) {
  return div(
    "row examples",
    h("span", { className: "note" }, "Try an example:"),
    Object.entries(examples).map(([name, example]) => button(name, () => run(example), "chip")),
  );
}
