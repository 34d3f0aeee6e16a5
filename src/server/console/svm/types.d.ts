import type { FromTable, Row, Value } from "../tables/types.js";
import type { Api } from "../types.js";

/** A posted model may have its arrays in any form, but a returned one has them plain. */
type Model = Omit<Api["SvmModel"], "classes" | "support"> & {
  classes?: Value[];
  support: number[];
};

export type Trained = Omit<Api["SvmTrainReply"], "model"> & FromTable & { model: Model };

export interface Predicted {
  predictions: Value[];
  decision_values?: (number | number[])[];
  classes?: Value[];
  probabilities?: number[][];
  table?: { lines?: number[] };
  warnings: string[];
}

/** A training row. */
export interface Example {
  row: Row;
  supports: boolean;
}
