// Types that several modules share. Those of the API are generated from api/openapi.json.
import type { components } from "../../../api/typescript/schema.js";

/** The schema lets a number be null, for one that overflowed. The page shows that as a dash. */
type WithoutNull<T> = T extends object ? { [K in keyof T]: WithoutNull<T[K]> } : Exclude<T, null>;

export type Api = WithoutNull<components["schemas"]>;

export type Child = Node | string | false | null | undefined | Child[];

export interface View {
  element: HTMLElement;
  /** Called each time the view is shown. The signal aborts when it is left. */
  enter?: (signal: AbortSignal) => void;
}

export interface Call {
  method: "GET" | "POST" | "DELETE";
  /** Relative, so without a first slash. */
  path: string;
  query?: Record<string, string | undefined>;
  body?: string | File;
  /** The body's media type, if it is not JSON. */
  type?: string;
  job?: boolean;
}

/** What a piece of work is handed by its runner. */
export interface Work {
  signal: AbortSignal;
  say: (step: string) => void;
  /** Shows the call as curl, and makes it, as a job if the user chose so. */
  solve: <Reply>(call: Call) => Promise<Reply>;
}

export type Point = [number, number];

/** The least and the greatest value along each axis. */
export type Box = [Point, Point];
