// Chooses the part of the plane to show: the answer, and what lies near enough to explain it.
import { boxAbout, dot } from "../plot/geometry.js";
import { linesOf, regionIn } from "./region.js";

/** @typedef {import("../types.js").Point} Point */
/** @typedef {import("./problem.js").Problem} Problem */
/** @typedef {import("./region.js").Cut} Cut */

/** What is further off than this many times the problem's scale would shrink the rest to a dot. */
const REACH = 12;
/** A region that is thinner than this share of the scale is the sliver about an equality. */
const THINNEST = 2e-7;

/** Where two lines meet; empty if they are parallel. @param {Cut} u @param {Cut} v @returns {Point[]} */
function meeting(u, v) {
  const [along, across] = [u.a[0] * v.a[1], u.a[1] * v.a[0]];
  const det = along - across;
  if (Math.abs(det) <= 1e-9 * Math.abs(along)) return [];
  return [[(u.b * v.a[1] - v.b * u.a[1]) / det, (u.a[0] * v.b - v.a[0] * u.b) / det]];
}

/** The minimum without constraints; empty if there is not exactly one. @param {Problem} problem */
export function freeMinimum({ P, q }) {
  return meeting({ a: P[0], b: -q[0] }, { a: P[1], b: -q[1] });
}

/** A line's nearest point to the origin. @param {Cut} line @returns {Point} */
function foot({ a, b }) {
  return [(a[0] * b) / dot(a, a), (a[1] * b) / dot(a, a)];
}

/** The size of things along an axis: of the centre, or the way to the nearest line that misses it.
 * @param {Cut[]} lines @param {Point} centre @param {number} axis */
function scaleAlong(lines, centre, axis) {
  const nearest = lines
    .filter(({ a, b }) => Math.abs(b - dot(a, centre)) > 1e-6 * (Math.abs(b) || Math.hypot(...a)))
    .reduce(
      (least, { a, b }) => Math.min(least, Math.abs((b - dot(a, centre)) / a[axis])),
      Infinity,
    );
  const size = Math.abs(centre[axis]) > 1e-9 ? Math.abs(centre[axis]) : 0;
  return Math.max(size, nearest < 1e4 * (size || 1e4) ? nearest : 0) || 1;
}

/** @param {Cut[]} lines @param {Problem[]} cones each in a problem of its own */
export function frameOfConflict(lines, cones) {
  const meetings = lines.flatMap((u, k) => lines.slice(0, k).flatMap((v) => meeting(u, v)));
  const corners = cones.flatMap((cone) => regionIn(cone, frameOf(cone)));
  const landmarks = [...(meetings.length > 1 ? meetings : lines.map(foot)), ...corners];
  return boxAbout(landmarks.length ? landmarks : [[0, 0]], corners.length ? 0.18 : 0.7);
}

/** @param {Problem} problem @param {Point} [answer] @returns {import("../types.js").Box} */
export function frameOf(problem, answer) {
  const centre = answer ?? [0, 0];
  const scale = [0, 1].map((axis) => scaleAlong(linesOf(problem), centre, axis));
  /** @param {number} times @returns {Point[]} */
  const span = (times) =>
    [-times, times].map((t) => [centre[0] + t * scale[0], centre[1] + t * scale[1]]);
  /** @param {Point} point */
  const near = (point) =>
    point.every((value, j) => Math.abs(value - centre[j]) < 0.99 * REACH * scale[j]);
  const corners = regionIn(problem, boxAbout(span(REACH), 1e-9));
  const landmarks = [centre, ...corners, ...freeMinimum(problem)].filter(near);
  const tight = boxAbout(landmarks, 0.18);
  const wide = boxAbout([...landmarks, ...span(1)], 0.18);
  /** @param {number} j */
  const suffices = (j) => corners.every(near) && tight[j][1] - tight[j][0] > THINNEST * scale[j];
  return [(suffices(0) ? tight : wide)[0], (suffices(1) ? tight : wide)[1]];
}
