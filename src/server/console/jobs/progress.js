// A job's progress bar. No solver knows how long it will take, so the bar shows the digits of
// accuracy reached, out of those that the route asks for by default.
import { div, h } from "../shell/dom.js";
import { number, whole } from "../shell/format.js";

/** @typedef {import("../types.js").Api["JobSummary"]} Job */

/** @type {Record<string, number>} */
const DIGITS = { "/svm/train": 3, "/metric/learn": 6, "/qp": 8, "/cone": 8 };

/** Undefined if the solver reports no gap. @param {Job} job */
function shareDone({ state, route, progress: { gap, objective = 0 } }) {
  if (state !== "running") return state === "succeeded" ? 1 : 0;
  if (!gap || !DIGITS[route]) return undefined;
  const scale = route === "/svm/train" ? 1 : Math.max(1, Math.abs(objective));
  return Math.min(0.99, Math.max(0.02, Math.log10(scale / Math.abs(gap)) / DIGITS[route]));
}

/** @param {Job} job */
function caption({ state, progress: { iteration, gap } }) {
  if (state === "queued") return "waiting for a worker";
  return iteration > 0 && `step ${whole(iteration)}${gap ? `, gap ${number(gap, 2)}` : ""}`;
}

/** @param {Job} [job] without one, the bar only says that work goes on */
export function progressOf(job) {
  const value = job && shareDone(job);
  const bar = h("progress", { ariaLabel: "Progress", ...(value !== undefined && { value }) });
  return div("progress", bar, job && h("span", { className: "note" }, caption(job)));
}
