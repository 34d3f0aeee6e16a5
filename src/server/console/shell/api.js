// Calls to the daemon that served the page.
import { askForKey, currentKey } from "./key.js";

/** @typedef {import("../types.js").Call} Call */

export class Refusal extends Error {
  /** @param {{detail: string, status: number}} problem */
  constructor({ detail, status }) {
    super(detail);
    this.status = status;
  }
}

/** @param {Call} call */
export function urlOf({ path, query = {} }) {
  const url = new URL(path, location.origin + location.pathname);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  return url.href;
}

/** All but the key. @param {Call} call @returns {Record<string, string>} */
export function headersOf({ type, job }) {
  return { ...(type && { "Content-Type": type }), ...(job && { Prefer: "respond-async" }) };
}

/** @param {Response} response */
async function refusalOf(response) {
  const { status, headers } = response;
  if (headers.get("Content-Type")?.startsWith("application/problem+json"))
    return new Refusal(await response.json());
  const cure = status === 504 ? " Run long work as a job." : "";
  return new Refusal({ status, detail: `A gateway answered with HTTP ${status}.${cure}` });
}

/** @param {unknown} error @param {Call} call @returns {never} */
function explain(error, call) {
  if (!(error instanceof TypeError)) throw error;
  const file = call.body instanceof File ? " If the file has changed, choose it again." : "";
  throw new Error(`The daemon did not answer. Check that it is running.${file}`, { cause: error });
}

/** Throws a Refusal unless the call succeeds. @param {Call} call @param {AbortSignal} [signal] */
export async function send(call, signal) {
  for (;;) {
    const key = currentKey();
    const headers = { ...headersOf(call), ...(key && { Authorization: `Bearer ${key}` }) };
    /** @type {RequestInit} */
    const request = { method: call.method, body: call.body, headers, signal, cache: "no-store" };
    const response = await fetch(urlOf(call), request).catch((error) => explain(error, call));
    if (response.ok) return response;
    const refusal = await refusalOf(response);
    if (response.status !== 401 || !(await askForKey(key))) throw refusal;
  }
}

/** @template Reply @param {Call} call @param {AbortSignal} [signal] @returns {Promise<Reply>} */
export async function ask(call, signal) {
  return (await send(call, signal)).json();
}

/** @param {string} path @param {object} body @returns {Call} */
export function post(path, body) {
  return { method: "POST", path, body: JSON.stringify(body) };
}
