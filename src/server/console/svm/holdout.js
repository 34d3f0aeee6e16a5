// Judges a training's settings on rows that were held out. The user's model has seen every row, so
// a second one is trained, and tuned, without them.
import { plot } from "../plot/plot.js";
import { ask, post, Refusal } from "../shell/api.js";
import { card, div, h, note } from "../shell/dom.js";
import { count, number, percent, whole } from "../shell/format.js";
import { facts } from "../shell/outcome.js";
import { sample } from "../shell/random.js";
import { scrolling, table } from "../shell/table.js";
import { groupBy } from "../tables/columns.js";

/** @typedef {import("../tables/types.js").Row} Row */
/** @typedef {import("./types.js").Trained} Trained */
/** @typedef {{actual: unknown, predicted: unknown}} Trial */

const [HELD_ONE_IN, MOST_CLASSES_SHOWN] = [4, 20];

/** Each group gives up its share. @param {Row[][]} groups */
function split(groups) {
  const shuffled = groups.map((group) => sample(group, group.length));
  const cut = (/** @type {Row[]} */ group) => Math.floor(group.length / HELD_ONE_IN);
  return {
    held: shuffled.flatMap((group) => group.slice(0, cut(group))),
    kept: shuffled.flatMap((group) => group.slice(cut(group))),
  };
}

/** The fields that make the daemon read some rows as it read them all. @param {Trained} trained */
function sameReading({ table, model }) {
  const named = (/** @type {string[]} */ ...types) =>
    model.recipe.columns.filter(({ type }) => types.includes(type)).map(({ name }) => name);
  return {
    target: model.recipe.target,
    ignore: table.columns.filter(({ role }) => role === "left_out").map(({ name }) => name),
    numbers: named("number"),
    dates: named("date"),
    categories: named("category"),
  };
}

/** @param {number} times @param {number} total in its row @param {boolean} right */
function confusionCell(times, total, right) {
  const cell = h("td", { className: right ? "right" : "" }, whole(times));
  cell.style.setProperty("--share", String(times && 0.15 + (0.85 * times) / total));
  return cell;
}

/** @param {Trial[]} trials @param {string[]} classes */
function confusionMatrix(trials, classes) {
  const byClass = groupBy(trials, ({ actual }) => String(actual));
  const lines = classes.map((actual) => {
    const own = byClass.get(actual) ?? [];
    const guesses = groupBy(own, ({ predicted }) => String(predicted));
    const cells = classes.map((guess) =>
      confusionCell(guesses.get(guess)?.length ?? 0, own.length, guess === actual),
    );
    return h("tr", {}, h("th", { scope: "row" }, actual), cells);
  });
  const titles = classes.map((name) => h("th", { scope: "col" }, name));
  const corner = h("th", { rowSpan: 2 }, "Actual");
  const head = h(
    "thead",
    {},
    h("tr", {}, corner, h("th", { colSpan: classes.length }, "Predicted")),
    h("tr", {}, titles),
  );
  const element = scrolling("Confusion matrix", head, h("tbody", {}, lines));
  element.classList.add("confusion");
  return element;
}

/** @param {Trial[]} trials @param {string[]} classes */
function classification(trials, classes) {
  const wrong = trials.filter(({ actual, predicted }) => String(actual) !== String(predicted));
  const sizes = [...groupBy(trials, ({ actual }) => actual).values()].map(({ length }) => length);
  const mistakes = [...groupBy(wrong, (trial) => JSON.stringify(trial)).values()];
  mistakes.sort((a, b) => b.length - a.length);
  return [
    facts([
      ["Held-out accuracy", percent(1 - wrong.length / trials.length)],
      ["Commonest class", percent(Math.max(...sizes) / trials.length)],
    ]),
    classes.length <= MOST_CLASSES_SHOWN
      ? confusionMatrix(trials, classes)
      : table("Mistakes", ["Actual", "Predicted", "Rows"], mistakes, ([first, ...others]) => [
          String(first.actual),
          String(first.predicted),
          1 + others.length,
        ]),
  ];
}

/** @param {Trial[]} trials */
function regression(trials) {
  /** @type {import("../types.js").Point[]} */
  const points = trials.map(({ actual, predicted }) => [Number(actual), Number(predicted)]);
  const mean = (/** @type {(point: number[]) => number} */ term) =>
    points.reduce((sum, point) => sum + term(point), 0) / points.length;
  const centre = mean(([actual]) => actual);
  const error = mean(([actual, predicted]) => (actual - predicted) ** 2);
  const actuals = points.map(([actual]) => actual);
  const ends = [Math.min(...actuals), Math.max(...actuals)];
  const figure = plot({
    label: "Predicted against actual values",
    x: { title: "actual" },
    y: { title: "predicted" },
    series: [
      { label: "held-out row", points, colour: "accent" },
      { label: "exact", points: ends.map((end) => [end, end]), colour: "muted", look: "dashes" },
    ],
  });
  return [
    facts([
      ["Held-out R²", number(1 - error / mean(([actual]) => (actual - centre) ** 2), 3)],
      ["Root mean square error", number(Math.sqrt(error), 3)],
    ]),
    figure,
  ];
}

/** @param {Trained} trained @param {Row[]} rows @param {import("./settings.js").Settings} settings
 * @param {AbortSignal} signal */
async function judge(trained, rows, settings, signal) {
  const { classes, recipe } = trained.model;
  const target = recipe.target ?? "";
  const { held, kept } = split(
    classes ? [...groupBy(rows, (row) => row[target]).values()] : [rows],
  );
  if (held.length < 2) return note("There are too few rows to hold any out.");
  const training = { ...settings, ...sameReading(trained), X: kept, store: false };
  /** @type {Trained} */
  const { model, status } = await ask(post("svm/train", training), signal);
  /** @type {import("./types.js").Predicted} */
  const { predictions } = await ask(post("svm/predict", { model, X: held }), signal);
  const trials = held.map((row, k) => ({ actual: row[target], predicted: predictions[k] }));
  return [
    classes ? classification(trials, classes.map(String)) : regression(trials),
    note(
      `On ${count(held.length, "held-out row")}, by a second model with your settings that was `,
      `trained on ${whole(kept.length)} others. Your model uses all ${whole(trained.table.rows_used)}.`,
      status !== "optimal" && ` The second one ended as ${status}.`,
    ),
  ];
}

/** Fills itself when the answer comes. @param {Parameters<typeof judge>} all */
export function holdoutCard(...all) {
  const waiting = h("p", { className: "note busy" }, "Testing on held-out rows…");
  const element = card(all[0].model.classes ? "Confusion matrix" : "Held-out fit", waiting);
  judge(...all)
    .catch((error) => note(error instanceof Refusal && "With some rows held out: ", error.message))
    .then((shown) => waiting.replaceWith(div("lines", shown)));
  return element;
}
