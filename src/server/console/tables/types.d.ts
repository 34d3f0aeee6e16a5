// Tables, as the daemon reports them.

export type Value = string | number | boolean;
export type Row = Record<string, Value | null>;

/** A column of a recipe. */
export interface Column {
  name: string;
  type: "number" | "date" | "boolean" | "category";
  categories?: Value[];
}

export interface Report {
  rows: number;
  rows_used: number;
  columns: {
    name: string;
    role: "feature" | "target" | "weight" | "left_out";
    type: Column["type"] | "text";
    empty: number;
    distinct?: number;
    merged?: number;
    decimal?: string;
    date_order?: string;
    unit?: string;
    reason?: string;
  }[];
  rows_left_out?: { row: number; line?: number; reason: string }[];
}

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
  model: { features: string[]; recipe: { target?: string; columns: Column[] } };
}

/** A CSV with all that says how to read it. */
export interface Upload {
  body: string | File;
  /** The parameters that any route takes. */
  spelling: Record<string, string>;
  /** Those that say what the columns are for. */
  roles: Record<string, string>;
}
