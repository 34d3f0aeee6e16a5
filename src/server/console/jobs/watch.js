// One job, as it runs and once it has ended.
import { convergence } from "../plot/convergence.js";
import { ask, Refusal } from "../shell/api.js";
import { curl } from "../shell/curl.js";
import { badge, card, div, fill, h } from "../shell/dom.js";
import { jsonButton } from "../shell/download.js";
import { number } from "../shell/format.js";
import { facts, failure, outcome, warnings } from "../shell/outcome.js";
import { eventsCall, followJob } from "./follow.js";
import { progressOf } from "./progress.js";

/** @typedef {import("../types.js").Api} Api */

/** @param {Api["Job"]} job */
function ending({ id, result, error }) {
  if (!result) return error && failure(new Refusal(error));
  const save = jsonButton("Download the result", `job-${id}.json`, result);
  if (!("status" in result))
    return [facts([["Cases", String(result.results.length)]]), warnings(result.warnings), save];
  const model = result.model_id;
  return outcome(
    result,
    [
      ["Objective", number(result.objective)],
      model !== undefined && ["Stored as", h("code", {}, model)],
    ],
    save,
  );
}

/** @param {string} id @param {AbortSignal} signal */
export function watch(id, signal) {
  const [state, plot, end] = [div("row"), div(""), div("")];
  /** @type {Api["Progress"][]} */
  const steps = [];

  async function follow() {
    for await (const job of followJob(id, signal)) {
      fill(state, badge(job.state), h("code", {}, job.route), progressOf(job));
      steps.push(job.progress);
      fill(plot, convergence(steps, "The steps that were reported while you watched."));
    }
    fill(end, ending(await ask({ method: "GET", path: `jobs/${id}` }, signal)));
  }

  follow().catch((error) => fill(end, failure(error)));
  return card(`Job ${id.slice(0, 8)}`, state, end, plot, curl(eventsCall(id)));
}
