// Calls whose body is a CSV. Only the daemon reads it.
import { ask } from "../shell/api.js";

/** @typedef {import("./types.js").Upload} Upload */

const [MOST_ROWS, MOST_CELLS] = [8000, 400_000];

/** @param {string} path @param {Upload} upload @param {Record<string, string>} query
 * @returns {import("../types.js").Call} */
export function csvCall(path, { body, spelling, roles }, query = {}) {
  return {
    method: "POST",
    path,
    body,
    type: "text/csv",
    query: { ...roles, ...query, ...spelling },
  };
}

/** As many clean rows, from all over the table, as the page can handle.
 * @param {Upload} upload @param {import("./types.js").Report} report @param {string} type
 * @param {AbortSignal} signal @returns {Promise<import("./types.js").Rows>} */
export function sampleRows(upload, report, type, signal) {
  const limit = Math.min(MOST_ROWS, Math.ceil(MOST_CELLS / report.columns.length));
  return ask(csvCall("table", upload, { type, limit: String(limit), sample: "true" }), signal);
}
