// Files that the page offers.
import { button, h } from "./dom.js";

/** @param {string} name @param {Blob} contents */
export function download(name, contents) {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Text that a spreadsheet would take for a formula gets an apostrophe first.
 * @param {unknown} value */
function csvCell(value) {
  if (typeof value !== "string") return String(value ?? "");
  return `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
}

/** @param {string} label @param {string} name @param {() => unknown[][]} rows */
export function csvButton(label, name, rows) {
  return button(label, () => {
    const lines = rows().map((row) => `${row.map(csvCell).join(",")}\r\n`);
    download(name, new Blob(["\ufeff", lines.join("")])); // the mark tells Excel that it is UTF-8
  });
}

/** @param {string} label @param {string} name @param {unknown} value */
export function jsonButton(label, name, value) {
  return button(label, () => download(name, new Blob([JSON.stringify(value)])));
}
