// The settings for a file that the daemon cannot read unaided. Its messages call them by these names.
import { div, h } from "../shell/dom.js";
import { field, select } from "../shell/form.js";

/** @param {string[]} choices */
const choice = (choices) => select([["", "automatic"], ...choices]);

/** @param {string} placeholder */
const text = (placeholder) => h("input", { placeholder, spellcheck: false });

/** @param {Record<string, {value: string}>} controls */
function valuesOf(controls) {
  return Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value]));
}

/** @param {() => unknown} changed */
export function createReading(changed) {
  const spelling = {
    delimiter: choice(["comma", "semicolon", "tab", "pipe", "space"]),
    decimal: choice(["point", "comma"]),
    date_order: choice(["day_first", "month_first"]),
    charset: text("utf-8"),
    header: text("its line, or 0"),
    missing: text("words for empty"),
  };
  const roles = {
    numbers: text("columns"),
    dates: text("columns"),
    categories: text("columns"),
    ignore: text("columns"),
  };
  const controls = Object.entries({ ...spelling, ...roles });
  const element = h(
    "details",
    { onchange: changed },
    h("summary", {}, "How to read the file"),
    div("fields", ...controls.map(([name, control]) => field(name, control))),
  );
  return {
    element,
    spelling: () => valuesOf(spelling),
    roles: () => valuesOf(roles),
    reset: () => controls.forEach(([, control]) => (control.value = "")),
  };
}
