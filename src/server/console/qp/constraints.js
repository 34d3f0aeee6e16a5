// Which constraints decide an answer: those that hold with equality, or that cannot hold together.
import { dot } from "../plot/geometry.js";
import { card, h, note } from "../shell/dom.js";
import { count, number } from "../shell/format.js";
import { range } from "../shell/random.js";
import { table } from "../shell/table.js";
import { bounds, conesOf, linearRows } from "./problem.js";

/** @typedef {import("../types.js").Api["QpReply"]} Reply */
/** @typedef {import("./problem.js").Sent} Sent */
/** @typedef {{constraint: string, index: number, multiplier?: number, last?: number}} Named */

/** A slack below this share of its limit is rounding. */
const ROUNDING = 1e-12;
/** Stands in for the slack of a bound that the page has not seen, as in a stored problem. */
const UNKNOWN_SLACK = 1e-7;

/** At an optimum s'z = 0. The daemon makes the zeros of most answers exact, but not those of a cone
 * program. So a constraint counts as active if z outweighs s, or if the two are at right angles,
 * which takes the edge of a cone. @param {number[]} s @param {number[]} z */
function presses(s, z) {
  const [slack, force] = [Math.sqrt(dot(s, s)), Math.sqrt(dot(z, z))];
  return force > slack || Math.abs(dot(s, z)) < 1e-3 * slack * force;
}

/** @param {Sent | undefined} sent @returns {import("./problem.js").Dims | undefined} */
function dimsOf(sent) {
  return sent?.dims ?? undefined;
}

/** @param {Reply} reply @param {Sent} [sent] @returns {Named[]} */
export function activeIn({ x = [], s = [], y = [], z = [], z_lb = [], z_ub = [] }, sent) {
  const right = bounds(sent?.h, z.length, Infinity);
  const [lb, ub] = [bounds(sent?.lb, x.length, -Infinity), bounds(sent?.ub, x.length, Infinity)];
  /** @param {string} constraint @param {number[]} multipliers @param {number[]} limits
   * @param {(k: number) => number} slack */
  const binding = (constraint, multipliers, limits, slack) =>
    range(multipliers.length)
      .filter((k) => {
        const rounding = Number.isFinite(limits[k]) ? ROUNDING * Math.abs(limits[k]) : 0;
        const room = Number.isFinite(slack(k)) ? slack(k) : UNKNOWN_SLACK;
        return room <= rounding || presses([room], [multipliers[k]]);
      })
      .map((index) => ({ constraint, index, multiplier: multipliers[index] }));
  const cones = conesOf(dimsOf(sent)).flatMap(({ start, end }) => {
    const own = z.slice(start, end);
    const named = { constraint: "G", index: start, last: end - 1 };
    return presses(s.slice(start, end), own)
      ? [{ ...named, multiplier: Math.sqrt(dot(own, own)) }]
      : [];
  });
  return [
    ...binding("G", z.slice(0, linearRows(dimsOf(sent), z.length)), right, (i) => s[i] ?? Infinity),
    ...cones,
    ...y.map((multiplier, index) => ({ constraint: "A", index, multiplier })),
    ...binding("lb", z_lb, lb, (j) => x[j] - lb[j]),
    ...binding("ub", z_ub, ub, (j) => ub[j] - x[j]),
  ];
}

/** @param {Reply} reply @param {Sent} [sent] @returns {Named[]} */
export function conflictIn({ conflict = [] }, sent) {
  const cones = conesOf(dimsOf(sent));
  return conflict.map(({ constraint, index }) => {
    const cone =
      constraint === "G" && cones.find(({ start, end }) => start <= index && index < end);
    return cone ? { constraint, index: cone.start, last: cone.end - 1 } : { constraint, index };
  });
}

/** A short row, such as 2 x[0] − x[1]. @param {unknown} matrix @param {number} index */
function rowText(matrix, index) {
  const row = Array.isArray(matrix) ? matrix[index] : undefined;
  const terms = Array.isArray(row) ? [...row.entries()].filter(([, value]) => value !== 0) : [];
  if (terms.length === 0 || terms.length > 6) return undefined;
  const texts = terms.map(([j, value]) => {
    const factor = Math.abs(value) === 1 ? "" : `${number(Math.abs(value))}\u00a0`;
    return `${value < 0 ? "−" : "+"}\u00a0${factor}x[${j}]`;
  });
  return texts.join(" ").replace(/^\+\s|(?<=^−)\s/, "");
}

/** @param {Named} named @param {Sent} [sent] */
function meaning({ constraint, index, last }, sent) {
  if (last !== undefined) return "h − Gx in its cone";
  const { G, A, h, b, lb, ub } = sent ?? {};
  const [left, sign, name, limits] = {
    G: [rowText(G, index) ?? `G[${index}] x`, "≤", "h", h],
    A: [rowText(A, index) ?? `A[${index}] x`, "=", "b", b],
    lb: [`x[${index}]`, "≥", "lb", lb],
  }[constraint] ?? [`x[${index}]`, "≤", "ub", ub];
  const limit = Array.isArray(limits) ? limits[index] : limits;
  return `${left} ${sign}\u00a0${typeof limit === "number" ? number(limit).replace(/^-/, "−") : `${name}[${index}]`}`;
}

/** @param {Named} named @param {Sent} [sent] */
function cellsOf(named, sent) {
  const { constraint, index, last } = named;
  const name = `${constraint}[${index}${last === undefined ? "" : `…${last}`}]`;
  return [h("code", {}, name), meaning(named, sent)];
}

/** @param {Named[]} active @param {Sent} [sent] */
export function activeCard(active, sent) {
  const title = "Active constraints";
  if (active.length === 0) return card(title, note("None: no constraint holds the solution back."));
  return card(
    title,
    table(title, ["Constraint", "Says", "Multiplier"], active, (named) => [
      ...cellsOf(named, sent),
      named.multiplier,
    ]),
    note(
      "These hold with equality. A multiplier is the rate at which the objective moves with its limit.",
    ),
  );
}

/** @param {Named[]} conflict @param {Sent} [sent] */
export function conflictCard(conflict, sent) {
  const title = "Conflicting constraints";
  return card(
    title,
    table(title, ["Constraint", "Says"], conflict, (named) => cellsOf(named, sent)),
    note(`${count(conflict.length, "constraint")} that no point satisfies. Loosen or drop one.`),
  );
}
