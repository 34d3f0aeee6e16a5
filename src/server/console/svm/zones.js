// What a model's predictions divide the plane into: classes, bands of a number, or in and out.
import { number } from "../shell/format.js";
import { range } from "../shell/random.js";

/** @typedef {import("./types.js").Predicted} Predicted */
/** @typedef {{values: number[], level: number}} Level */
/**
 * @typedef {object} Zones
 * @property {string[]} names
 * @property {(value: unknown) => number} of the zone of a target's value or a prediction; -1 for none
 * @property {boolean} needsDecisions
 * @property {(grid: Predicted) => {borders: Level[], margins: Level[], depth?: number[]}} relief
 *   depth is 0 on a border, and 1 from the margin on
 */

/** The reply grows with the square of the classes. */
const MOST_CLASSES_WITH_MARGINS = 10;

/** For each class, its least decision value against any other.
 * @param {number | number[]} decisions @param {number} classes */
function leads(decisions, classes) {
  if (typeof decisions === "number") return [-decisions, decisions];
  const least = Array(classes).fill(Infinity);
  for (let i = 0, pair = 0; i < classes; i++)
    for (let j = i + 1; j < classes; j++, pair++) {
      least[i] = Math.min(least[i], decisions[pair]);
      least[j] = Math.min(least[j], -decisions[pair]);
    }
  return least;
}

/** @param {string[]} names @returns {Zones} */
function classZones(names) {
  const places = new Map(names.map((name, k) => [name, k]));
  return {
    names,
    of: (value) => places.get(String(value)) ?? -1,
    needsDecisions: names.length <= MOST_CLASSES_WITH_MARGINS,
    relief({ decision_values }) {
      if (!decision_values) return { borders: [], margins: [] };
      const all = decision_values.map((decisions) => leads(decisions, names.length));
      const byClass = names.map((_, k) => all.map((lead) => lead[k]));
      return {
        borders: byClass.map((values) => ({ values, level: 0 })),
        margins: byClass.map((values) => ({ values, level: 1 })),
        depth: all.map((lead) => Math.min(1, Math.max(0, ...lead))),
      };
    },
  };
}

/** Thirds of the rows. @param {number[]} targets @returns {Zones} */
function bandZones(targets) {
  const sorted = targets.toSorted((a, b) => a - b);
  const cuts = range(2).map((k) =>
    Number(number(sorted[Math.floor(((k + 1) * sorted.length) / 3)], 3)),
  );
  return {
    names: [`below ${cuts[0]}`, `${cuts[0]} to ${cuts[1]}`, `from ${cuts[1]}`],
    of: (value) => cuts.filter((cut) => Number(value) >= cut).length,
    needsDecisions: false,
    relief: ({ predictions }) => ({
      borders: cuts.map((level) => ({ values: predictions.map(Number), level })),
      margins: [],
    }),
  };
}

/** @type {Zones} */
const NOVELTY = {
  names: ["row"],
  of: (value) => (value === -1 ? -1 : 0),
  needsDecisions: true,
  relief: ({ decision_values = [] }) => ({
    borders: [{ values: decision_values.flat(), level: 0 }],
    margins: [],
  }),
};

/** @param {import("./types.js").Trained["model"]} model @param {unknown[]} targets */
export function zonesOf({ type, classes }, targets) {
  if (classes) return classZones(classes.map(String));
  return type === "regression" ? bandZones(targets.map(Number)) : NOVELTY;
}
