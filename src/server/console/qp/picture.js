// A problem of two variables: its feasible region, constraints, contours and answer.
import { colour } from "../plot/colours.js";
import { contour, gridOver } from "../plot/contour.js";
import { dot } from "../plot/geometry.js";
import { plot } from "../plot/plot.js";
import { range } from "../shell/random.js";
import { frameOf, frameOfConflict, freeMinimum } from "./frame.js";
import { conesAlone, paintConflict, paintLines } from "./paint.js";
import { linesOf, regionIn } from "./region.js";

/** @typedef {import("../types.js").Box} Box */
/** @typedef {import("../types.js").Point} Point */
/** @typedef {import("../plot/painter.js").Painter} Painter */
/** @typedef {import("../plot/plot.js").Series} Series */
/** @typedef {import("./problem.js").Problem} Problem */
/** @typedef {import("./constraints.js").Named} Named */

const [GRID, CONTOURS, MOST_LINES] = [90, 11, 12];

/** Levels that lie about evenly far apart on the page, and the one through the answer.
 * @param {Problem} problem @param {Box} box @param {Point} [answer] */
function contoursOf({ P, q }, box, answer) {
  const objective = (/** @type {Point} */ x) =>
    dot([dot(P[0], x), dot(P[1], x)], x) / 2 + dot(q, x);
  const grid = gridOver(box, GRID);
  const values = grid.map(objective);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const power = P.flat().some(Boolean) ? 2 : 1;
  const levels = range(CONTOURS).map((k) => low + (high - low) * ((k + 0.7) / CONTOURS) ** power);
  return {
    all: levels.flatMap((level) => contour(grid, values, level)),
    through: answer ? contour(grid, values, objective(answer)) : [],
  };
}

/** From inside the region along an unbounded direction. @param {Point[]} region
 * @param {number[]} direction @param {Box} box @returns {Point[]} */
function rayIn(region, direction, box) {
  const start = region.reduce((a, b) => (dot(direction, a) < dot(direction, b) ? a : b));
  const step = Math.min(...box.map(([low, high], j) => (high - low) / Math.abs(direction[j])));
  return [start, [start[0] + step * direction[0], start[1] + step * direction[1]]];
}

/** @param {Problem} problem @param {import("../types.js").Api["QpReply"]} reply
 * @param {Named[]} marked the active or conflicting constraints */
export function picture(problem, reply, marked) {
  const answer = /** @type {Point | undefined} */ (reply.x);
  const infeasible = reply.status === "infeasible";
  const names = new Set(marked.map(({ constraint, index }) => constraint + index));
  const all = linesOf(problem).map((l) => ({ ...l, marked: names.has(l.constraint + l.index) }));
  const chosen = all.filter((line) => line.marked).slice(0, MOST_LINES);
  const lines = all.length > MOST_LINES ? chosen : all;
  const cones = conesAlone(problem, marked);
  const box = infeasible ? frameOfConflict(chosen, cones) : frameOf(problem, answer);
  const region = infeasible ? [] : regionIn(problem, box);
  const contours = contoursOf(problem, box, answer);
  const direction = reply.certificate?.x;
  const ray = direction && region.length ? rayIn(region, direction, box) : [];
  const ink = infeasible ? "bad" : "class-1";
  const inView = (/** @type {Point} */ x) => x.every((v, j) => box[j][0] < v && v < box[j][1]);
  const free = freeMinimum(problem).filter(inView);

  /** @param {Painter} painter */
  function backdrop(painter) {
    if (!infeasible) painter.stroke(contours.all, colour("muted", 0.35), 1);
    else paintConflict(painter, chosen, cones, box);
    painter.fill(region, colour("accent", 0.2));
    paintLines(painter, lines, box, ink, answer ? [answer] : []);
    const thin = problem.A.length > 0;
    painter.stroke(
      [[...region, ...region.slice(0, 1)]],
      colour("accent", thin ? 1 : 0.6),
      thin ? 5 : 1,
    );
    painter.stroke(contours.through, colour("text"), 1.5, [4, 3]);
    painter.stroke([ray], colour("bad"), 2.5);
  }

  /** @type {[boolean, Series["label"], Series["look"], Series["colour"], Point[]][]} */
  const legend = [
    [true, infeasible ? "allowed side" : "feasible", "area", "accent", []],
    [chosen.length > 0, infeasible ? "in conflict" : "active", "line", ink, []],
    [ray.length > 0, "endless descent", "line", "bad", []],
    [free.length > 0, "unconstrained minimum", undefined, "muted", free],
    [
      !!answer,
      reply.status === "optimal" ? "solution" : "best point",
      "mark",
      "mark",
      answer ? [answer] : [],
    ],
  ];
  return plot(
    {
      label: "The feasible region, with the contours of the objective",
      x: { title: "x[0]", range: box[0] },
      y: { title: "x[1]", range: box[1] },
      series: legend
        .filter(([shown]) => shown)
        .map(([, label, look, colour, points]) => ({ label, look, colour, points })),
      backdrop,
    },
    infeasible
      ? "Each constraint in conflict shades the side that it allows. No point is allowed by all."
      : "Faint lines are contours of the objective.",
    answer && " The dashed one passes through the answer.",
    lines !== all && " With so many constraints, only those that decide the answer are drawn.",
  );
}
