/** Typed calls to convexd over fetch. Copy this file, and generate schema.d.ts beside it. */
import type { components, paths } from "./schema.js";

export type Schemas = components["schemas"];

type Json<T> = { content: { "application/json": T } };
type Post<Body, Reply> = { post: { requestBody: Json<Body>; responses: { 200: Json<Reply> } } };
type PathsLike<T> = { [P in keyof paths]: paths[P] extends T ? P : never }[keyof paths];

/** The routes that take a JSON body, and those of them that can run as jobs or take a CSV. */
export type Route = PathsLike<Post<unknown, unknown>>;
export type JobRoute = Route & PathsLike<{ post: { responses: { 202: unknown } } }>;
export type CsvRoute = Route &
  PathsLike<{ post: { requestBody: { content: { "text/csv": unknown } } } }>;
export type Body<P extends Route> = paths[P] extends Post<infer T, unknown> ? T : never;
export type Reply<P extends Route> = paths[P] extends Post<unknown, infer T> ? T : never;

/** A refusal, or a job's failure. problem.pointer names the culprit in the request. */
export class ConvexdError extends Error {
  override readonly name = "ConvexdError";
  readonly problem: Schemas["Problem"];

  constructor(problem: Schemas["Problem"]) {
    super(problem.detail);
    this.problem = problem;
  }
}

/** JSON.stringify writes NaN and both infinities as null, which in a bound would mean "none". It
 * writes a typed array as an object, which in X would be a row of a table. */
function keepNumbers(_key: string, value: unknown): unknown {
  if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

async function refusal(response: Response): Promise<ConvexdError> {
  if (response.headers.get("Content-Type") === "application/problem+json") {
    return new ConvexdError(await response.json());
  }
  const { status, statusText: title } = response;
  return new ConvexdError({ status, title, detail: `A gateway answered ${status}.`, pointer: "" });
}

/** The data of each server-sent event. EventSource would do, but cannot send a key. */
async function* events(body: ReadableStream<Uint8Array>): AsyncGenerator<[string, string]> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const blocks = (rest + decoder.decode(read.value, { stream: true })).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      const [, name, data] = /^event: (.*)\ndata: (.*)$/m.exec(block) ?? [];
      if (name && data) yield [name, data];
    }
  }
}

export class Convexd {
  readonly #url: string;
  readonly #headers: Record<string, string>;

  /** url may end in a gateway's path prefix. */
  constructor(url: string, key?: string) {
    this.#url = url.replace(/\/$/, "");
    this.#headers = key ? { Authorization: `Bearer ${key}` } : {};
  }

  /** Aborting the signal also stops the solve. */
  async post<P extends Route>(route: P, body: Body<P>, signal?: AbortSignal): Promise<Reply<P>> {
    const init = { method: "POST", body: JSON.stringify(body, keepNumbers), signal };
    return (await this.#fetch(route, init, { "Content-Type": "application/json" })).json();
  }

  /** Sends a CSV as it was saved, such as a file input's. The other fields go in the query. */
  async upload<P extends CsvRoute>(
    route: P,
    csv: Blob | string,
    query: Record<string, string | number | boolean | (string | number)[]> = {},
    signal?: AbortSignal,
  ): Promise<Reply<P>> {
    const fields = Object.entries(query).map(([name, value]) => [name, String(value)]);
    const path = `${route}?${new URLSearchParams(fields)}`;
    const init = { method: "POST", body: csv, signal };
    return (await this.#fetch(path, init, { "Content-Type": "text/csv" })).json();
  }

  /** Runs the request as a job. Aborting the signal cancels it. */
  async job<P extends JobRoute>(
    route: P,
    body: Body<P>,
    watch: { onProgress?: (progress: Schemas["Progress"]) => void; signal?: AbortSignal } = {},
  ): Promise<Reply<P>> {
    const { onProgress, signal } = watch;
    const init = { method: "POST", body: JSON.stringify(body, keepNumbers) };
    const headers = { "Content-Type": "application/json", Prefer: "respond-async" };
    let job: Schemas["Job"] = await (await this.#fetch(route, init, headers)).json();
    const path = `/jobs/${job.id}`;
    try {
      do {
        // A stream also ends when its daemon stops, and the job then goes on elsewhere.
        const stream = await this.#fetch(`${path}/events`, { signal });
        for await (const [name, data] of stream.body ? events(stream.body) : []) {
          if (name === "progress") onProgress?.(JSON.parse(data));
        }
        job = await (await this.#fetch(path, { signal })).json();
      } while (!job.finished);
    } finally {
      if (signal?.aborted) await this.#fetch(`${path}/cancel`, { method: "POST" });
    }
    if (job.error) throw new ConvexdError(job.error);
    if (!job.result) throw new Error(`Job ${job.id} was cancelled.`);
    return job.result as Reply<P>;
  }

  async #fetch(path: string, init: RequestInit, more?: Record<string, string>): Promise<Response> {
    const headers = { ...this.#headers, ...more };
    const response = await fetch(this.#url + path, { ...init, headers });
    if (!response.ok) throw await refusal(response);
    return response;
  }
}
