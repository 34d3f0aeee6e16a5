// Square grids over a box, and the level lines of values on them, by marching squares.
import { between } from "./geometry.js";

/** @typedef {import("../types.js").Box} Box */
/** @typedef {import("../types.js").Point} Point */

/** Row by row from the lowest, edges included. @param {Box} box @param {number} side
 * @returns {Point[]} */
export function gridOver([[left, right], [bottom, top]], side) {
  return Array.from({ length: side * side }, (_, k) => [
    left + ((k % side) * (right - left)) / (side - 1),
    bottom + (Math.floor(k / side) * (top - bottom)) / (side - 1),
  ]);
}

/** Joins segments that share an end, so that dashes run along a whole line.
 * @param {Map<string, {point: Point, next: string[]}>} crossings */
function chains(crossings) {
  const endsFirst = [...crossings].sort(([, a], [, b]) => a.next.length - b.next.length);
  return endsFirst.flatMap(([start]) => {
    const path = [];
    for (let key = start, here; (here = crossings.get(key));) {
      path.push(here.point);
      const onward = here.next.pop();
      if (onward === undefined) break;
      const there = crossings.get(onward);
      if (there) there.next = there.next.filter((other) => other !== key);
      key = onward;
    }
    return path.length > 1 ? [path] : [];
  });
}

/** @param {Point[]} grid @param {number[]} values @param {number} level @returns {Point[][]} */
export function contour(grid, values, level) {
  const side = Math.sqrt(grid.length);
  /** By the edge of the grid that they lie on. @type {Parameters<typeof chains>[0]} */
  const crossings = new Map();

  /** @param {number} a @param {number} b the ends of an edge, the lower index first */
  function crossing(a, b) {
    if (values[a] < level === values[b] < level) return [];
    const key = `${a} ${b}`;
    const point = between(grid[a], grid[b], (level - values[a]) / (values[b] - values[a]));
    if (!crossings.has(key)) crossings.set(key, { point, next: [] });
    return [key];
  }

  for (let k = 0; k < grid.length - side; k++) {
    if (k % side === side - 1) continue;
    const [right, up, far] = [k + 1, k + side, k + side + 1];
    const keys = [
      crossing(k, right),
      crossing(right, far),
      crossing(up, far),
      crossing(k, up),
    ].flat();
    keys.forEach((key, at) => crossings.get(key)?.next.push(keys[at ^ 1]));
  }
  return chains(crossings);
}
