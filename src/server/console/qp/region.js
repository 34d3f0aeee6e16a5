// The feasible region of two variables, as a polygon: a box that is cut by each constraint.
import { between, dot } from "../plot/geometry.js";
import { range } from "../shell/random.js";
import { conesOf, linearRows } from "./problem.js";

/** @typedef {import("../types.js").Box} Box */
/** @typedef {import("../types.js").Point} Point */
/** @typedef {import("./problem.js").Problem} Problem */
/** @typedef {{a: number[], b: number}} Cut the half-plane a'x <= b */
/** @typedef {Cut & {constraint: string, index: number}} Line */

/** Each round halves the angle between the tangents to a cone. */
const CONE_ROUNDS = 7;

/** The linear constraints. @param {Problem} problem @returns {Line[]} */
export function linesOf({ G, h, A, b, lb, ub, dims }) {
  /** @param {number} j @param {number} sign */
  const unit = (j, sign) => (j ? [0, sign] : [sign, 0]);
  return [
    ...range(linearRows(dims, G.length)).map((i) => ({
      constraint: "G",
      index: i,
      a: G[i],
      b: h[i],
    })),
    ...A.map((a, i) => ({ constraint: "A", index: i, a, b: b[i] })),
    ...lb.map((low, j) => ({ constraint: "lb", index: j, a: unit(j, -1), b: -low })),
    ...ub.map((high, j) => ({ constraint: "ub", index: j, a: unit(j, 1), b: high })),
  ].filter(({ a, b }) => Number.isFinite(b) && a.some((entry) => entry !== 0));
}

/** One step of Sutherland and Hodgman's clipping. @param {Point[]} polygon @param {Cut} cut */
function clip(polygon, { a, b }) {
  const excess = polygon.map((point) => dot(a, point) - b);
  if (excess.every((value) => value <= 0)) return polygon;
  return polygon.flatMap((point, k) => {
    const next = (k + 1) % polygon.length;
    const kept = excess[k] <= 0 ? [point] : [];
    if (excess[k] * excess[next] < 0)
      kept.push(between(point, polygon[next], excess[k] / (excess[k] - excess[next])));
    return kept;
  });
}

/** @param {Box} box @returns {Point[]} */
function cornersOf([[left, right], [bottom, top]]) {
  return [
    [left, bottom],
    [right, bottom],
    [right, top],
    [left, top],
  ];
}

/** Where a line enters and leaves a box; empty if it misses. @param {Cut} line @param {Box} box */
export function chord(line, box) {
  const corners = cornersOf(box);
  return clip(corners, line).filter(
    (point) => !corners.includes(point) || dot(line.a, point) === line.b,
  );
}

/** Weights w, in the dual cone, with w's < 0; or none if s is in the second-order cone.
 * @param {number[]} s */
function separateSecondOrder([head, ...tail]) {
  const length = Math.sqrt(dot(tail, tail));
  return length > head ? [1, ...tail.map((entry) => -entry / (length || 1))] : undefined;
}

/** The same for a semidefinite block, of which the lower triangle counts. Gram-Schmidt in the inner
 * product of S finds a v with v'Sv < 0 if there is one.
 * @param {number[]} s @param {number} order */
function separateSemidefinite(s, order) {
  const all = range(order);
  const S = all.map((i) => all.map((j) => s[Math.min(i, j) * order + Math.max(i, j)]));
  const basis = all.map((i) => all.map((j) => Number(i === j)));
  for (const [k, v] of basis.entries()) {
    const Sv = S.map((row) => dot(row, v));
    const pivot = dot(v, Sv);
    if (pivot < 0)
      return all.flatMap((j) => all.map((i) => (i < j ? 0 : i > j ? 2 : 1) * v[i] * v[j]));
    for (const u of basis.slice(k + 1)) {
      const share = dot(u, Sv) / (pivot || 1e-12);
      all.forEach((i) => (u[i] -= share * v[i]));
    }
  }
  return undefined;
}

/** For each cone that a point is outside, a tangent between them.
 * @param {Problem} problem @param {Point} point @returns {Cut[]} */
function tangents({ G, h, dims }, point) {
  return conesOf(dims).flatMap(({ kind, order, start, end }) => {
    const [rows, right] = [G.slice(start, end), h.slice(start, end)];
    const s = rows.map((row, i) => right[i] - dot(row, point));
    const w = kind === "q" ? separateSecondOrder(s) : separateSemidefinite(s, order);
    if (!w) return [];
    const a = [0, 1].map((j) => w.reduce((sum, weight, i) => sum + weight * rows[i][j], 0));
    return [{ a, b: dot(w, right) }];
  });
}

/** An equality gets a sliver of width, so that rounding does not empty it.
 * @param {Line} line @param {Box} box @returns {Cut[]} */
function cutsOf({ constraint, a, b }, box) {
  const slack =
    1e-9 * (Math.abs(a[0]) * (box[0][1] - box[0][0]) + Math.abs(a[1]) * (box[1][1] - box[1][0]));
  const below = { a, b: b + slack };
  return constraint === "A" ? [below, { a: [-a[0], -a[1]], b: slack - b }] : [below];
}

/** @param {Problem} problem @param {Box} box */
export function regionIn(problem, box) {
  let polygon = linesOf(problem)
    .flatMap((line) => cutsOf(line, box))
    .reduce(clip, cornersOf(box));
  for (let round = 0; round < CONE_ROUNDS; round++)
    polygon = polygon.flatMap((corner) => tangents(problem, corner)).reduce(clip, polygon);
  return polygon;
}
