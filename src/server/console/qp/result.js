// The reply to a quadratic or cone program.
import { convergence } from "../plot/convergence.js";
import { card, div, h, note } from "../shell/dom.js";
import { csvButton, jsonButton } from "../shell/download.js";
import { number } from "../shell/format.js";
import { outcome } from "../shell/outcome.js";
import { table } from "../shell/table.js";
import { activeCard, activeIn, conflictCard, conflictIn } from "./constraints.js";
import { picture } from "./picture.js";
import { numbers, planar } from "./problem.js";

/** @typedef {import("../types.js").Api} Api */
/** @typedef {import("./problem.js").Sent} Sent */

/** Cutting the region takes time in the square of the rows that shape it, and more for a cone. */
const [MOST_DRAWN_ROWS, MOST_DRAWN_CONE_ROWS] = [2000, 200];

/** @param {Api["QpReply"]} reply */
function summary(reply) {
  const { x, objective, residuals, model_id } = reply;
  const rows = () => [["variable", "value"], ...(x ?? []).entries()];
  return outcome(
    reply,
    [
      x && ["Objective", number(objective, 9)],
      residuals && ["Primal residual", number(residuals.primal, 2)],
      residuals && ["Dual residual", number(residuals.dual, 2)],
      residuals && ["Gap", number(residuals.gap, 2)],
      model_id !== undefined && ["Stored as", h("code", {}, model_id)],
    ],
    x && csvButton("Download x", "x.csv", rows),
    jsonButton("Download the reply", "reply.json", reply),
  );
}

/** @param {string} title @param {number[]} values @param {string} [remark] */
function vectorCard(title, values, remark) {
  const rows = table(title, ["Variable", "Value"], values, (value, j) => [
    h("code", {}, `x[${j}]`),
    value,
  ]);
  return card(title, rows, remark && note(remark));
}

/** @param {Api["QpReply"]} reply @param {Sent | undefined} sent
 * @param {import("./constraints.js").Named[]} marked */
function regionCard(reply, sent, marked) {
  if (!sent || sent.model_id || numbers(sent.q).length !== 2) return null;
  const most = sent.dims ? MOST_DRAWN_CONE_ROWS : MOST_DRAWN_ROWS;
  const drawn =
    numbers(sent.h).length + numbers(sent.b).length > most
      ? note(`It is drawn for up to ${most} rows.`)
      : picture(planar(sent), reply, marked);
  return card("Feasible region", drawn);
}

/** @param {Api["QpReply"]} reply @param {Api["Progress"][]} steps */
function convergenceCard({ iterations, residuals, objective = 0 }, steps) {
  if (!residuals) return null;
  // A logarithmic axis has no zero.
  const rounding = Number.EPSILON * Math.abs(objective || (steps[0]?.gap ?? 0));
  const last = { iteration: iterations, gap: Math.max(residuals.gap, rounding) };
  const curve = convergence(
    [...steps, last],
    "The gap is the distance from the objective to its dual bound.",
  );
  const direct = note("There is no curve: the solver got there in one step.");
  return card("Convergence", curve ?? direct);
}

/** @param {Api["QpReply"]} reply @param {Sent | undefined} sent @param {Api["Progress"][]} steps */
export function result(reply, sent, steps) {
  const { status, x, certificate } = reply;
  const marked = status === "optimal" ? activeIn(reply, sent) : conflictIn(reply, sent);
  const tables = [
    x && vectorCard(status === "optimal" ? "Solution" : "Best point", x),
    certificate?.x &&
      vectorCard("Direction", certificate.x, "Along it, x stays feasible and the objective falls."),
    status === "optimal" && activeCard(marked, sent),
    status === "infeasible" && conflictCard(marked, sent),
  ];
  const region = regionCard(reply, sent, marked);
  const history = convergenceCard(reply, steps);
  if (region) return [summary(reply), region, div("stack", tables, history)];
  return [summary(reply), div("stack", tables), history];
}
