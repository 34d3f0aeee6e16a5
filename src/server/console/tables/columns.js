// The values of a column of any type, as places along an axis.
import { shortened } from "../shell/format.js";

/** @typedef {import("./types.js").Column} Column */
/** @typedef {import("./types.js").Row} Row */
/** @typedef {import("./types.js").Value} Value */
/**
 * @typedef {object} Ruler
 * @property {boolean} whole only whole places have a value
 * @property {(value: Value) => number} place
 * @property {(place: number) => Value} value
 * @property {(place: number) => string} [text]
 */

/** @param {Column} column @returns {Value[] | undefined} */
export function choicesOf({ type, categories }) {
  return type === "boolean" ? [false, true] : categories;
}

/** @param {Value[]} choices @returns {Ruler} */
function choiceRuler(choices) {
  const places = new Map(choices.map((choice, k) => [String(choice), k]));
  return {
    whole: true,
    place: (value) => places.get(String(value)) ?? NaN,
    value: (place) => choices[Math.min(choices.length - 1, Math.max(0, Math.round(place)))],
    text: (place) => shortened(String(choices[Math.round(place)] ?? "")),
  };
}

/** @param {Column} column @returns {Ruler} */
export function rulerOf(column) {
  const choices = choicesOf(column);
  if (choices) return choiceRuler(choices);
  if (column.type === "number") return { whole: false, place: Number, value: Number };
  const value = (/** @type {number} */ place) => `${new Date(place).toISOString().slice(0, 19)}Z`;
  // Without a zone, JavaScript would take a time for a local one, and the daemon for UTC.
  const place = (/** @type {Value} */ date) => Date.parse(String(date).replace(/T[\d:.]+$/, "$&Z"));
  return { whole: false, place, value, text: (at) => value(at).slice(0, 10) };
}

/** @template Item, Key @param {Item[]} items @param {(item: Item) => Key} keyOf */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** The commonest choice, or the median. @param {Column} column @param {Row[]} rows */
function typicalValue(column, rows) {
  const values = rows.flatMap((row) => row[column.name] ?? []);
  if (choicesOf(column)) {
    const groups = [...groupBy(values, String).values()];
    return groups.sort((a, b) => b.length - a.length)[0]?.[0] ?? null;
  }
  const { place } = rulerOf(column);
  return values.sort((a, b) => place(a) - place(b))[values.length >> 1] ?? null;
}

/** @param {Column[]} columns @param {Row[]} rows @returns {Row} */
export function typicalRow(columns, rows) {
  return Object.fromEntries(columns.map((column) => [column.name, typicalValue(column, rows)]));
}
