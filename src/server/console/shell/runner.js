// Runs a view's work, one piece at a time, and shows its progress, its curl call and its result.
import { cancelJob, followJob } from "../jobs/follow.js";
import { progressOf } from "../jobs/progress.js";
import { ask, Refusal } from "./api.js";
import { curl } from "./curl.js";
import { button, div, fill, h, note } from "./dom.js";
import { checkbox, tick } from "./form.js";
import { failure } from "./outcome.js";

/** @typedef {import("../types.js").Api} Api */
/** @typedef {import("../types.js").Call} Call */
/** @typedef {import("../types.js").Child} Child */
/** @typedef {import("../types.js").Work} Work */

class Run {
  controller = new AbortController();
  signal = this.controller.signal;
  /** @type {string | undefined} */
  jobId;
  step = h("p", { role: "status" });
  bar = div("", progressOf());

  /** @param {boolean} asJob @param {HTMLElement} command */
  constructor(asJob, command) {
    this.asJob = asJob;
    this.command = command;
  }

  /** @param {string} step */
  say(step) {
    this.jobId = undefined;
    this.step.textContent = step;
    fill(this.bar, progressOf());
  }

  /** @template Reply @param {Call} wanted @returns {Promise<Reply>} */
  async solve(wanted) {
    const call = { ...wanted, job: this.asJob };
    try {
      /** @type {Reply & {id: string}} */
      const reply = await ask(call, this.signal);
      return this.asJob ? /** @type {Reply} */ (await this.awaitJob(reply.id)) : reply;
    } finally {
      if (!this.signal.aborted) fill(this.command, curl(call)); // by now it is known if a key is due
    }
  }

  /** @param {string} id */
  async awaitJob(id) {
    this.jobId = id;
    for await (const job of followJob(id, this.signal)) fill(this.bar, progressOf(job));
    /** @type {Api["Job"]} */
    const job = await ask({ method: "GET", path: `jobs/${id}` }, this.signal);
    if (job.error) throw new Refusal(job.error);
    if (!job.result) throw new Error("The job was cancelled.");
    return job.result;
  }

  /** Closing its connection is what cancels a synchronous solve. */
  async cancel() {
    if (this.jobId) await cancelJob(this.jobId);
    this.controller.abort();
  }
}

/** @param {string} action the label of the form's button @param {string} promise until it has run */
export function createRunner(action, promise) {
  const asJob = checkbox();
  const command = div("");
  const results = div("results", div("empty wide", promise));
  /** @type {Run | undefined} */
  let current;

  /** @param {(work: Work) => Promise<Child>} work */
  async function run(work) {
    current?.controller.abort();
    const mine = (current = new Run(asJob.checked, command));
    const cancel = button("Cancel", () => mine.cancel().catch((e) => fill(mine.bar, failure(e))));
    fill(command);
    fill(results, div("card wide busy", mine.step, mine.bar, cancel));
    const shown = await work(mine).catch((error) => failure(error) ?? note("Cancelled."));
    if (mine !== current) return;
    fill(results, shown);
    results.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  const controls = div(
    "row",
    h("button", { className: "primary" }, action),
    tick("As a job, which outlives this page", asJob),
  );
  return { controls, command, results, run };
}
