// Tables, cut to a length that a page can bear.
import { h, note } from "./dom.js";
import { number, whole } from "./format.js";

/** @typedef {import("../types.js").Child} Child */
/** @typedef {Child | number} Cell */

const MOST_ROWS = 200;

/** @param {Cell} cell */
function cellOf(cell) {
  return typeof cell === "number"
    ? h("td", { className: "number" }, number(cell))
    : h("td", {}, cell);
}

/** @param {string} label @param {Child[]} children */
export function scrolling(label, ...children) {
  const box = h("div", { className: "scroll", tabIndex: 0, role: "region", ariaLabel: label });
  box.append(h("table", {}, children));
  return box;
}

/** @param {string[]} titles @param {boolean[]} [numeric] */
export function head(titles, numeric = []) {
  const cells = titles.map((title, k) =>
    h("th", { scope: "col", className: numeric[k] ? "number" : "" }, title),
  );
  return h("thead", {}, h("tr", {}, cells));
}

/**
 * @template Item
 * @param {string} label
 * @param {string[]} titles
 * @param {Item[]} items
 * @param {(item: Item, index: number) => Cell[]} cells
 * @returns {Child}
 */
export function table(label, titles, items, cells, most = MOST_ROWS) {
  const rows = items.slice(0, most).map(cells);
  const numeric = titles.map((_, k) => rows.some((row) => typeof row[k] === "number"));
  const lines = rows.map((row) => h("tr", {}, row.map(cellOf)));
  return [
    scrolling(label, head(titles, numeric), h("tbody", {}, lines)),
    items.length > most && note(`The first ${most} of ${whole(items.length)} rows.`),
  ];
}
