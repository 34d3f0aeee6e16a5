// The groups under the plain distance and under the learned one.
import { classLook } from "../plot/colours.js";
import { boxAbout } from "../plot/geometry.js";
import { plot } from "../plot/plot.js";
import { ask, post } from "../shell/api.js";
import { card } from "../shell/dom.js";
import { count, percent, whole } from "../shell/format.js";
import { sample } from "../shell/random.js";
import { groupBy } from "../tables/columns.js";
import { project } from "./project.js";

/** @typedef {import("../types.js").Api} Api */
/** @typedef {import("../tables/types.js").FromTable} FromTable */
/** @typedef {Api["MetricLearnReply"] & FromTable & {model: {A: number[][]}}} Learned */

const [MOST_POINTS, MOST_NUMBERS, MOST_LISTED] = [1500, 200_000, 12];

/** Both axes get the same span, so that the page does not stretch distances much.
 * @param {string} title @param {number[][]} rows @param {string[]} labels @param {string} caption */
function scatterCard(title, rows, labels, caption) {
  const { points, share } = project(rows);
  const box = boxAbout(points, 0.05);
  const half = Math.max(...box.map(([low, high]) => high - low)) / 2;
  const [x, y] = box.map(([low, high], axis) => ({
    title: `${axis ? "second" : "first"} principal direction`,
    range: /** @type {import("../types.js").Point} */ (
      [-half, half].map((d) => (low + high) / 2 + d)
    ),
  }));
  const groups = [...groupBy([...labels.keys()], (k) => labels[k])].sort(([a], [b]) =>
    a < b ? -1 : 1,
  );
  const unlisted = groups.length > MOST_LISTED;
  const series = groups.map(([label, members], k) => ({
    label,
    points: members.map((member) => points[member]),
    ...classLook(k),
    unlisted,
  }));
  const label = `The groups ${title.toLowerCase()}`;
  return card(
    title,
    plot({ label, x, y, series }, caption, ` This view holds ${percent(share)} of the variance.`),
  );
}

/** @param {Learned} learned @param {import("../tables/types.js").Row[]} rows @param {AbortSignal} signal */
export async function groupCards({ model, model_id, table }, rows, signal) {
  const { features, recipe } = model;
  const X = sample(rows, Math.min(MOST_POINTS, Math.ceil(MOST_NUMBERS / features.length)));
  const labels = X.map((row) => String(row[recipe.target ?? ""]));
  // The same recipe with the identity for a metric gives the prepared columns.
  const identity = features.map((_, i) => features.map((_, j) => Number(i === j)));
  const plain = { ...model, A: identity, L: identity, rank: features.length };
  /** @type {{X: number[][]}[]} */
  const [before, after] = await Promise.all([
    ask(post("metric/transform", { model: plain, X }), signal),
    ask(post("metric/transform", { model_id, X }), signal),
  ]);
  const part =
    X.length < table.rows_used
      ? ` It shows ${whole(X.length)} of ${count(table.rows_used, "row")}.`
      : "";
  return [
    scatterCard(
      "Before",
      before.X,
      labels,
      `With every standardised column counting alike.${part}`,
    ),
    scatterCard("After", after.X, labels, `Under the learned distance.${part}`),
  ];
}
