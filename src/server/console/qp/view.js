// Solves a quadratic program, or a cone program if it has dims.
import { card, div, h, note, page } from "../shell/dom.js";
import { exampleButtons, form } from "../shell/form.js";
import { createRunner } from "../shell/runner.js";
import { createSource } from "../shell/source.js";
import { EXAMPLES } from "./examples.js";
import { hasCones, parse } from "./problem.js";
import { result } from "./result.js";

/** Adds the field to the text itself, so that the daemon judges what was typed, and the lines in its
 * messages hold. @param {string | File} body @param {string} text */
function withHistory(body, text) {
  const end = text.lastIndexOf("}");
  const members = text.slice(0, Math.max(end, 0)).trimEnd();
  if (text.includes('"history"') || /^[{,]?$/.test(members.slice(-1))) return body;
  const gap = members.includes("\n") ? "\n  " : " ";
  const asking = `${members},${gap}"history": true${text.slice(members.length)}`;
  return typeof body === "string" ? asking : new File([asking], "request.json");
}

/** @param {string | File} body @param {import("../types.js").Work} work */
async function solve(body, work) {
  work.say("Solving…");
  const text = typeof body === "string" ? body : await body.text();
  const path = hasCones(text) ? "cone" : "qp";
  /** @type {import("../types.js").Api["QpReply"]} */
  const reply = await work.solve({ method: "POST", path, body: withHistory(body, text) });
  return result(reply, parse(text), reply.history ?? []);
}

/** @returns {import("../types.js").View} */
export function qpView() {
  const source = createSource({
    label: "The problem, as JSON",
    placeholder: '{"P": [[2, 0], [0, 2]], "q": [-2, -5], "G": [[1, 1]], "h": [2]}',
    rows: 10,
    pastedName: "pasted.json",
  });
  const runner = createRunner("Solve", "Paste a problem and solve it, or try an example.");
  const run = () => runner.run((work) => solve(source.value(), work));
  const help = note(
    "JSON, with matrices by rows. Only q is required. With dims it is a cone program.",
  );
  const element = page(
    "Quadratic program",
    [
      "Minimise ",
      h("i", {}, "x′Px/2 + q′x"),
      " subject to ",
      h("i", {}, "Gx ≤ h, Ax = b, lb ≤ x ≤ ub"),
      ".",
    ],
    exampleButtons(EXAMPLES, (text) => {
      source.set(text);
      return run();
    }),
    div(
      "bench",
      card("Problem", form(run, help, source.element, runner.controls), runner.command),
      runner.results,
    ),
  );
  return { element };
}
