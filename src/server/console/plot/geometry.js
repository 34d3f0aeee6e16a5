// Vectors, points and boxes.

/** @typedef {import("../types.js").Box} Box */
/** @typedef {import("../types.js").Point} Point */

/** @param {number[]} u @param {number[]} v */
export function dot(u, v) {
  return u.reduce((sum, entry, k) => sum + entry * v[k], 0);
}

/** The point that is a share of the way from a to b. @param {Point} a @param {Point} b
 * @param {number} share @returns {Point} */
export function between(a, b, share) {
  return [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])];
}

/** The least box about some points, with a margin as a share of its size.
 * @param {Point[]} points @param {number} margin @returns {Box} */
export function boxAbout(points, margin) {
  /** @param {number} axis @returns {Point} */
  function along(axis) {
    const low = points.reduce((least, point) => Math.min(least, point[axis]), Infinity);
    const high = points.reduce((most, point) => Math.max(most, point[axis]), -Infinity);
    const room = margin * (high - low) || Math.abs(low) / 2 || 1;
    return [low - room, high + room];
  }
  return [along(0), along(1)];
}
