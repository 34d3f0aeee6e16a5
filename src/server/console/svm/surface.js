// The decision surface over two columns, as the daemon predicts it on a grid.
import { channels, classLook, colour } from "../plot/colours.js";
import { contour, gridOver } from "../plot/contour.js";
import { plot } from "../plot/plot.js";
import { ask, post } from "../shell/api.js";
import { card, div, fill, note } from "../shell/dom.js";
import { field, select } from "../shell/form.js";
import { count, whole } from "../shell/format.js";
import { failure } from "../shell/outcome.js";
import { sample } from "../shell/random.js";
import { groupBy } from "../tables/columns.js";
import { bestPair, layOut, NO_COLUMN } from "./axes.js";
import { zonesOf } from "./zones.js";

/** @typedef {import("../tables/types.js").Row} Row */
/** @typedef {import("../types.js").Point} Point */
/** @typedef {import("../plot/plot.js").Series} Series */
/** @typedef {import("./types.js").Example} Example */
/** @typedef {import("./types.js").Predicted} Predicted */
/** @typedef {import("./zones.js").Zones} Zones */
/**
 * @typedef {object} Scene
 * @property {import("./types.js").Trained} trained
 * @property {Example[]} examples
 * @property {Row} typical
 * @property {Zones} zones
 * @property {(row: Row) => number} zoneOf
 */

const [MOST_POINTS, MOST_GRID_SIDE, MOST_GRID_CELLS, MOST_LISTED] = [1500, 80, 300_000, 12];

/** @param {Point[]} grid @param {Predicted} predicted @param {Zones} zones */
function backdropOf(grid, predicted, zones) {
  const { borders, margins, depth } = zones.relief(predicted);
  const lines = (/** @type {typeof borders} */ levels) =>
    levels.flatMap(({ values, level }) => contour(grid, values, level));
  const [solid, dashed] = [lines(borders), lines(margins)];
  /** @param {import("../plot/painter.js").Painter} painter */
  function paint(painter) {
    const tints = zones.names.map((_, k) => channels(classLook(k).colour));
    painter.shade(
      predicted.predictions.map((value, k) => {
        const tint = tints[zones.of(value)];
        return tint ? [...tint, 8 + 44 * (depth?.[k] ?? 0.8)] : [0, 0, 0, 0];
      }),
    );
    painter.stroke(dashed, colour("text", 0.7), 1, [4, 3]);
    painter.stroke(solid, colour("text"), 1.75);
  }
  /** @type {Series[]} */
  const legend = [
    { label: "boundary", points: [], colour: "text", look: "line", unlisted: !borders.length },
    { label: "margin", points: [], colour: "text", look: "dashes", unlisted: !margins.length },
  ];
  return { paint, legend };
}

/** @param {(Example & {point: Point})[]} placed @param {Scene} scene @returns {Series[]} */
function seriesOf(placed, { zones, zoneOf }) {
  const byZone = groupBy(placed, ({ row }) => zoneOf(row));
  const points = (/** @type {typeof placed} */ some = []) => some.map(({ point }) => point);
  const unlisted = zones.names.length > MOST_LISTED;
  const rings = points(placed.filter(({ supports }) => supports));
  return [
    ...zones.names.map((label, k) => ({
      label,
      points: points(byZone.get(k)),
      ...classLook(k),
      unlisted,
    })),
    { label: "support vector", points: rings, colour: "text", look: "ring" },
  ];
}

/** @param {Scene} scene @param {import("../tables/types.js").Column[]} pair @param {number} shown */
function caption({ trained, typical }, pair, shown) {
  const held = Object.entries(typical).filter(([name]) => pair.every((axis) => axis.name !== name));
  const listed = held.slice(0, 4).map(([name, value]) => `${name} = ${value ?? "empty"}`);
  const more = held.length > listed.length ? `, and ${held.length - listed.length} more` : "";
  const { rows_used } = trained.table;
  return [
    held.length > 0 &&
      `A slice, with the other columns at typical values: ${listed.join(", ")}${more}. Each row has ` +
        "its own values there, so its prediction may differ from its zone. ",
    shown < rows_used && `It shows ${whole(shown)} of ${count(rows_used, "row")}.`,
  ];
}

/** @param {Scene} scene @param {import("../tables/types.js").Column[]} pair @param {AbortSignal} signal */
async function draw(scene, pair, signal) {
  const { trained, examples, typical, zones } = scene;
  const { rulers, placed, box, scattered } = layOut(examples, pair);
  if (pair[0] === pair[1]) return note("Choose two different columns.");
  if (placed.length === 0) return note("No row has a value in both columns.");
  const side = Math.floor(Math.sqrt(MOST_GRID_CELLS / trained.model.recipe.columns.length));
  const grid = gridOver(box, Math.min(MOST_GRID_SIDE, Math.max(side, 12)));
  const X = grid.map(([x, y]) => ({
    ...typical,
    [pair[0].name]: rulers[0].value(x),
    ...(pair[1] !== NO_COLUMN && { [pair[1].name]: rulers[1].value(y) }),
  }));
  const request = { model_id: trained.model_id, X, decision_values: zones.needsDecisions };
  const { paint, legend } = backdropOf(
    grid,
    await ask(post("svm/predict", request), signal),
    zones,
  );
  const [x, y] = pair.map(({ name }, axis) => ({ ...rulers[axis], title: name, range: box[axis] }));
  const series = [...seriesOf(placed, scene), ...legend];
  const label = "The decision surface, with the training rows";
  return plot(
    { label, x, y, series, backdrop: paint },
    caption(scene, pair, placed.length),
    scattered && " Equal values are scattered a little.",
  );
}

/** @param {import("./types.js").Trained} trained @param {Example[]} all @param {Row} typical
 * @param {AbortSignal} signal */
export async function surfaceCard(trained, all, typical, signal) {
  const { columns, target } = trained.model.recipe;
  const examples = sample(all, MOST_POINTS);
  const rows = examples.map(({ row }) => row);
  const targetOf = (/** @type {Row} */ row) => (target === undefined ? 1 : row[target]);
  const zones = zonesOf(trained.model, rows.map(targetOf));
  const zoneOf = (/** @type {Row} */ row) => zones.of(targetOf(row));
  const scene = { trained, examples, typical, zones, zoneOf };
  const axes = bestPair(columns, rows, zoneOf).map((chosen) =>
    Object.assign(select(columns.map(({ name }, k) => [String(k), name])), {
      selectedIndex: chosen,
    }),
  );
  const figure = div("");
  let latest = 0;

  async function redraw() {
    const turn = ++latest;
    const pair = [0, 1].map((axis) => columns[axes[axis]?.selectedIndex] ?? NO_COLUMN);
    const drawn = await draw(scene, pair, signal).catch(failure);
    if (turn === latest) fill(figure, drawn);
  }

  for (const axis of axes) axis.onchange = redraw;
  await redraw();
  const choice =
    columns.length > 2 && div("fields", field("Across", axes[0]), field("Up", axes[1]));
  return card("Decision surface", choice, figure);
}
