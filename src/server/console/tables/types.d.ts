// Tables, as the daemon reports them.
import type { Api } from "../types.js";

export type Value = string | number | boolean;
export type Row = Record<string, Value | null>;
export type Column = Api["RecipeColumn"];
export type Report = Api["TableReport"];

/** The reply of POST /table. */
export interface Rows {
  table: Report;
  X: Row[];
  rows: number[];
}

/** What a training's reply has if it was sent a table. */
export interface FromTable {
  table: Report;
  model_id: string;
  model: { features: string[]; recipe: Api["Recipe"] };
}

/** A CSV with all that says how to read it. */
export interface Upload {
  body: string | File;
  /** The parameters that any route takes. */
  spelling: Record<string, string>;
  /** Those that say what the columns are for. */
  roles: Record<string, string>;
}
