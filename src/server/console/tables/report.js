// How the daemon read a table.
import { card, note } from "../shell/dom.js";
import { count, whole } from "../shell/format.js";
import { table } from "../shell/table.js";

/** @typedef {import("./types.js").Report} Report */

/** @param {Report["columns"][0]} column */
function remarks({ reason, distinct, empty, merged, decimal, date_order, unit }) {
  const found = [
    distinct && count(distinct, "value"),
    empty && count(empty, "empty cell"),
    merged && `${whole(merged)} spelled another way`,
    decimal && `decimal ${decimal}`,
    date_order?.replace("_", " "),
    unit && `in ${unit}`,
  ];
  return reason ?? found.filter(Boolean).join(", ");
}

/** @param {Report} report */
export function reportCard({ rows, rows_used, columns, rows_left_out }) {
  const element = card(
    "How the table was read",
    note(`${whole(rows_used)} of ${count(rows, "row")} were used.`),
    table("Columns", ["Column", "Used as", "Type", "Remarks"], columns, (column) => [
      column.name,
      column.role.replace("_", " "),
      column.type,
      remarks(column),
    ]),
    rows_left_out.length > 0 &&
      table("Rows left out", ["Left out", "Why"], rows_left_out, ({ line, reason }) => [
        `line ${line}`,
        reason,
      ]),
  );
  element.classList.add("wide");
  return element;
}
