// The two columns that a decision surface is drawn over.
import { boxAbout } from "../plot/geometry.js";
import { uniform } from "../shell/random.js";
import { choicesOf, groupBy, rulerOf } from "../tables/columns.js";

/** @typedef {import("../tables/types.js").Column} Column */
/** @typedef {import("../tables/types.js").Row} Row */

const MOST_COARSE_VALUES = 40;

/** Stands in for the second column of a table that has only one. @type {Column} */
export const NO_COLUMN = { name: "", type: "category", categories: [""] };

/** The share of a column's variance that lies between the zones; less than any for a category.
 * @param {Column} column @param {Row[]} rows @param {(row: Row) => number} zoneOf */
function separation(column, rows, zoneOf) {
  if (choicesOf(column)) return -1;
  const { place } = rulerOf(column);
  /** @param {Row[]} group */
  function scatter(group) {
    const places = group.flatMap((row) => row[column.name] ?? []).map(place);
    const mean = places.reduce((sum, at) => sum + at, 0) / places.length;
    return places.reduce((sum, at) => sum + (at - mean) ** 2, 0);
  }
  const within = [...groupBy(rows, zoneOf).values()].reduce(
    (sum, group) => sum + scatter(group),
    0,
  );
  return 1 - within / scatter(rows) || 0;
}

/** The indices of the two columns that tell the zones apart best, in the table's order.
 * @param {Column[]} columns @param {Row[]} rows @param {(row: Row) => number} zoneOf */
export function bestPair(columns, rows, zoneOf) {
  const scores = columns.map((column) => separation(column, rows, zoneOf));
  const ranked = [...columns.keys()].sort((a, b) => scores[b] - scores[a]);
  return ranked.slice(0, 2).sort((a, b) => a - b);
}

/** Whether rows would hide each other along a column, as with categories or small counts.
 * @param {Column} column @param {{row: Row}[]} items */
function isCoarse(column, items) {
  const values = new Set(items.flatMap(({ row }) => row[column.name] ?? []));
  const few = values.size <= Math.min(MOST_COARSE_VALUES, items.length / 4);
  return Boolean(choicesOf(column)) || (few && [...values].every(Number.isInteger));
}

/** Places the rows that have both values, and scatters them a little along a coarse column.
 * @template {{row: Row}} Item @param {Item[]} items @param {Column[]} pair */
export function layOut(items, pair) {
  const rulers = pair.map(rulerOf);
  const coarse = pair.map((column) => isCoarse(column, items));
  const chance = uniform(5);
  /** @param {Row} row @param {number} axis */
  function place(row, axis) {
    const value = pair[axis] === NO_COLUMN ? "" : row[pair[axis].name];
    const spread = coarse[axis] ? 0.6 * (chance() - 0.5) : 0;
    return value == null ? NaN : rulers[axis].place(value) + spread;
  }
  const placed = items.flatMap((item) => {
    /** @type {import("../types.js").Point} */
    const point = [place(item.row, 0), place(item.row, 1)];
    return point.every(Number.isFinite) ? [{ ...item, point }] : [];
  });
  const points = placed.map(({ point }) => point);
  return { scattered: coarse.includes(true), rulers, placed, box: boxAbout(points, 0.06) };
}
