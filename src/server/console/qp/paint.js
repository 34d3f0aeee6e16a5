// Paints the constraints of a problem of two variables.
import { colour } from "../plot/colours.js";
import { between, dot } from "../plot/geometry.js";
import { range } from "../shell/random.js";
import { conesOf } from "./problem.js";
import { chord, regionIn } from "./region.js";

/** @typedef {import("../types.js").Box} Box */
/** @typedef {import("../types.js").Point} Point */
/** @typedef {import("../plot/painter.js").Painter} Painter */
/** @typedef {import("./problem.js").Problem} Problem */
/** @typedef {import("./constraints.js").Named} Named */

/** @param {Partial<Problem>} constraints @returns {Problem} */
function subjectTo(constraints) {
  const P = range(2).map(() => [0, 0]);
  return { P, q: [0, 0], G: [], h: [], A: [], b: [], lb: [], ub: [], ...constraints };
}

/** @param {Problem} problem @param {Named[]} marked */
export function conesAlone({ G, h, dims }, marked) {
  return conesOf(dims)
    .filter(({ start }) => marked.some(({ index, last }) => last !== undefined && index === start))
    .map(({ kind, order, start, end }) =>
      subjectTo({ G: G.slice(start, end), h: h.slice(start, end), dims: { [kind]: [order] } }),
    );
}

/** @param {Painter} painter @param {import("./region.js").Line[]} lines @param {Problem[]} cones
 * @param {Box} box */
export function paintConflict(painter, lines, cones, box) {
  const sides = lines.flatMap(({ constraint, a, b }) =>
    constraint === "A" ? [] : [subjectTo({ G: [a], h: [b] })],
  );
  for (const alone of [...sides, ...cones]) {
    const region = regionIn(alone, box);
    painter.fill(region, colour("accent", 0.12));
    if (alone.dims) painter.stroke([[...region, ...region.slice(0, 1)]], colour("bad"), 2.5);
  }
}

/** Where along a line its label is furthest from other lines and labels.
 * @param {Point[]} ends @param {import("./region.js").Cut[]} lines @param {Point[]} labels
 * @param {Box} box */
function clearestPlace(ends, lines, labels, box) {
  const [width, height] = box.map(([low, high]) => high - low);
  /** @param {Point} at */
  const room = (at) =>
    Math.min(
      ...lines.map(
        ({ a, b }) => Math.abs(dot(a, at) - b) / Math.hypot(a[0] * width, a[1] * height),
      ),
      ...labels.map(([x, y]) => Math.hypot((x - at[0]) / width, (y - at[1]) / height) / 2),
    );
  const places = range(9).map((k) => between(ends[0], ends[1], (k + 1) / 10));
  return places.reduce((best, place) => (room(place) > room(best) ? place : best));
}

/** @param {Painter} painter @param {(import("./region.js").Line & {marked: boolean})[]} lines
 * @param {Box} box @param {string} ink of the marked ones @param {Point[]} taken by other things */
export function paintLines(painter, lines, box, ink, taken) {
  const seen = lines.map((line) => ({ ...line, ends: chord(line, box) })).filter((l) => l.ends[1]);
  for (const { ends, marked } of seen)
    painter.stroke([ends], colour(marked ? ink : "muted"), marked ? 2.5 : 1);
  for (const { ends, marked, constraint, index } of seen) {
    const others = seen.filter((other) => other.ends !== ends);
    const place = clearestPlace(ends, others, taken, box);
    taken.push(place);
    painter.write(`${constraint}[${index}]`, place, colour(marked ? ink : "muted"));
  }
}
