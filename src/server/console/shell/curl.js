// A call as a curl command for a POSIX shell. The key appears only as $KEY.
import { headersOf, urlOf } from "./api.js";
import { button, div, h, note } from "./dom.js";
import { download } from "./download.js";
import { currentKey } from "./key.js";

/** @typedef {import("../types.js").Call} Call */

const LONGEST_INLINE_BODY = 2000;

/** @param {string} word */
function quoted(word) {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** The body as a file, unless it is short and free of what a terminal would act on when pasted.
 * @param {Call} call */
function fileOf({ body, type }) {
  if (typeof body !== "string") return body;
  const inline = body.length <= LONGEST_INLINE_BODY && !/[^\P{Cc}\n]/u.test(body);
  return inline ? undefined : new File([body], type ? "table.csv" : "request.json");
}

/** @param {File} file */
function nameOf(file) {
  return file.name.replace(/\p{Cc}/gu, "_");
}

/** @param {Call} call @param {File} [file] */
function command(call, file) {
  const verb = call.method === "GET" || call.body !== undefined ? "" : `-X ${call.method} `;
  const stream = call.path.endsWith("/events") ? "-N " : "";
  const lines = [`curl ${verb}${stream}${quoted(urlOf(call))}`];
  if (currentKey()) lines.push('-H "Authorization: Bearer $KEY"');
  for (const [name, value] of Object.entries(headersOf(call)))
    lines.push(`-H ${quoted(`${name}: ${value}`)}`);
  // With ./ a file named - is not standard input, and --data-raw does not take @ for a file.
  if (file) lines.push(`--data-binary ${quoted(`@./${nameOf(file)}`)}`);
  else if (typeof call.body === "string") lines.push(`--data-raw ${quoted(call.body)}`);
  return lines.join(" \\\n  ");
}

/** @param {HTMLElement} source */
function copyButton(source) {
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(source);
    // A page that is served over plain HTTP has no clipboard, except on loopback.
    const done = await navigator.clipboard?.writeText(source.textContent ?? "").then(
      () => true,
      () => false,
    );
    copy.textContent = done ? "Copied" : "Press Ctrl+C";
  });
  return copy;
}

/** @param {Call} call */
export function curl(call) {
  const file = fileOf(call);
  const text = h("pre", { tabIndex: 0 }, command(call, file));
  return div(
    "curl",
    div(
      "row",
      note("The call as curl"),
      file && button("Save the body", () => download(nameOf(file), file)),
      copyButton(text),
    ),
    text,
  );
}
