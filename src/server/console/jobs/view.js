// Lists, watches, cancels and deletes jobs.
import { ask, Refusal, send } from "../shell/api.js";
import { curl } from "../shell/curl.js";
import { badge, button, card, div, fill, h, page } from "../shell/dom.js";
import { exampleButtons, field, select } from "../shell/form.js";
import { moment } from "../shell/format.js";
import { createListing } from "../shell/listing.js";
import { slowJob } from "./example.js";
import { cancelJob, isUnderWay, pause } from "./follow.js";
import { progressOf } from "./progress.js";
import { watch } from "./watch.js";

/** @typedef {import("../types.js").Api["JobSummary"]} Job */

/** @returns {import("../types.js").View} */
export function jobsView() {
  const state = select([["", "all"], "queued", "running", "succeeded", "failed", "cancelled"]);
  const detail = div("stack");
  // A browser opens few connections to a host, so only one job's events are followed at a time.
  let watched = { id: "", controller: new AbortController() };
  const listing = createListing({
    path: "jobs",
    titles: ["Job", "Route", "Created", "State", "Progress", "Actions"],
    row,
    filter: () => ({ state: state.value }),
  });
  state.onchange = listing.restart;

  /** @param {string} id empty for none @param {HTMLElement} [origin] the call that made it */
  function open(id, origin) {
    watched.controller.abort();
    watched = { id, controller: new AbortController() };
    fill(detail, id && watch(id, watched.controller.signal), origin);
    detail.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} id */
  async function remove(id) {
    if (!confirm(`Delete job ${id} and its result?`)) return;
    if (watched.id === id) open("");
    await send({ method: "DELETE", path: `jobs/${id}` });
  }

  /** @param {Job} job */
  function row({ id, route, created }) {
    const [status, progress] = [div(""), div("")];
    const cancel = button("Cancel", () => listing.act(() => cancelJob(id)));
    const actions = div(
      "row",
      button("Watch", () => open(id)),
      cancel,
      button("Delete", () => listing.act(() => remove(id)), "danger"),
    );
    const name = h("code", { title: id }, id.slice(0, 8));
    return {
      cells: [name, h("code", {}, route), moment(created), status, progress, actions],
      update(/** @type {Job} */ job) {
        fill(status, badge(job.state));
        fill(progress, progressOf(job));
        cancel.hidden = !isUnderWay(job);
      },
    };
  }

  /** @param {import("../types.js").Call} call */
  async function start(call) {
    /** @type {Job} */
    const job = await ask(call);
    open(job.id, card("How it was started", curl(call)));
  }

  /** @param {AbortSignal} signal */
  async function poll(signal) {
    while (!signal.aborted) {
      const error = document.hidden ? undefined : await listing.refresh();
      if (error instanceof Refusal && error.status === 401) return; // the user declined to give a key
      await pause(1000);
    }
  }

  const element = page(
    "Jobs",
    "A solve that is sent with “Prefer: respond-async” becomes a job. It outlives its connection, " +
      "and even the daemon.",
    exampleButtons({ "Start a slow job": slowJob }, (make) => listing.act(() => start(make()))),
    div("stack", card("Your jobs", div("fields", field("State", state)), listing.element), detail),
  );
  return { element, enter: poll };
}
