// Follows a job's events. They are read with fetch, since EventSource cannot send a key.
import { Refusal, send } from "../shell/api.js";

/** @typedef {import("../types.js").Api["JobSummary"]} Job */

/** @param {Job} job */
export function isUnderWay({ state }) {
  return state === "queued" || state === "running";
}

/** @param {string} id @returns {import("../types.js").Call} */
export function eventsCall(id) {
  return { method: "GET", path: `jobs/${id}/events` };
}

/** @param {string} id */
export function cancelJob(id) {
  return send({ method: "POST", path: `jobs/${id}/cancel` });
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @param {Response} response */
async function* eventsOf(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read; (read = await reader?.read()) && !read.done;) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      const [, name, data] = /^event: (\w+)\ndata: ([^\n]*)/m.exec(block) ?? [];
      if (name) yield { name, data: JSON.parse(data) };
    }
  }
}

/** Yields the job each time it changes, until it ends. A job outlives its daemon, so a stream that
 * breaks is opened again.
 * @param {string} id @param {AbortSignal} signal @returns {AsyncGenerator<Job>} */
export async function* followJob(id, signal) {
  for (;;) {
    try {
      let job;
      for await (const { name, data } of eventsOf(await send(eventsCall(id), signal))) {
        if (name === "deleted") throw new Refusal(data);
        job = name === "state" ? data : Object.assign({}, job, { progress: data });
        yield job;
        if (!isUnderWay(job)) return;
      }
    } catch (error) {
      const lasting = error instanceof Refusal && error.status < 500 && error.status !== 429;
      if (lasting || signal.aborted) throw error;
    }
    await pause(1000);
  }
}
