// What every solving reply has, and what is shown when there is none.
import { badge, div, h } from "./dom.js";
import { duration, whole } from "./format.js";

/** @typedef {import("../types.js").Api} Api */
/** @typedef {[name: string, value: import("../types.js").Child]} Fact */

/** @type {Record<string, string>} */
const MEANINGS = {
  optimal: "Checked against the data as you sent it.",
  infeasible: "No point satisfies all the constraints. A checked certificate proves it.",
  unbounded: "The objective falls without limit. A checked certificate proves it.",
  inaccurate: "The solver could get no further. This is its best point, and not a checked optimum.",
  time_limit: "Time ran out. This is the best point so far, and not a checked optimum.",
  iteration_limit: "Iterations ran out. This is the best point so far, and not a checked optimum.",
};

/** @param {(Fact | false | undefined)[]} list */
export function facts(list) {
  const pairs = list.map((fact) => fact && div("", h("dt", {}, fact[0]), h("dd", {}, fact[1])));
  return h("dl", { className: "facts" }, pairs);
}

/** @param {string[]} texts */
export function warnings(texts) {
  return texts.map((text) => h("p", { className: "warning" }, text));
}

/**
 * @param {{status: string, iterations: number, warnings: string[], timing: Api["Timing"]}} reply
 * @param {Parameters<typeof facts>[0]} own
 * @param {import("../types.js").Child[]} downloads
 */
export function outcome(reply, own, ...downloads) {
  return h(
    "section",
    { className: "card wide outcome", ariaLabel: "Outcome" },
    div("row", badge(reply.status), h("span", {}, MEANINGS[reply.status]), div("row", downloads)),
    facts([
      ...own,
      ["Iterations", whole(reply.iterations)],
      ["Solve time", duration(reply.timing.solve)],
    ]),
    warnings(reply.warnings),
  );
}

/** Nothing for work that the user stopped. @param {unknown} error */
export function failure(error) {
  if (error instanceof DOMException && error.name === "AbortError") return null;
  const text = error instanceof Error ? error.message : String(error);
  return h("p", { className: "failure wide", role: "alert" }, text);
}
