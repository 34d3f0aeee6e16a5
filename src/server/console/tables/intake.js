// Takes a CSV, asks the daemon for its columns, and lets the user say what each is for.
import { ask, Refusal } from "../shell/api.js";
import { div, fill, h, note } from "../shell/dom.js";
import { checkbox, field, options, tick } from "../shell/form.js";
import { count } from "../shell/format.js";
import { failure } from "../shell/outcome.js";
import { createSource } from "../shell/source.js";
import { createReading } from "./reading.js";
import { csvCall } from "./upload.js";

/** @typedef {import("./types.js").Rows} Rows */

const TYPING_PAUSE = 400;

export class Intake {
  target = h("select", { onchange: () => this.targetChanged() });
  targetField;
  reading = createReading(() => this.inspect());
  source = createSource({
    label: "The table, as CSV",
    placeholder: "Paste cells from a spreadsheet, with their header.",
    rows: 4,
    pastedName: "pasted.csv",
    changed: () => this.sourceChanged(),
  });
  /** The columns that the user has unticked. @type {Set<string>} */
  unused = new Set();
  /** The first look at the table, before it has a target. @type {Rows | undefined} */
  preview;
  found = div("");
  ticks = div("ticks");
  controller = new AbortController();
  /** Settles once the columns are known, or known to be unreadable. */
  inspected = Promise.resolve();

  /** @param {string} targetLabel
   * @param {(column: import("./types.js").Report["columns"][0]) => boolean} suits as a target
   * @param {(values: unknown[]) => void} [onTarget] gets some of the target's values */
  constructor(targetLabel, suits, onTarget) {
    this.suits = suits;
    this.onTarget = onTarget;
    this.targetField = field(targetLabel, this.target);
    this.columns = div("lines", this.targetField, this.ticks);
    this.columns.hidden = true;
    this.element = div(
      "lines",
      this.source.element,
      this.found,
      this.columns,
      this.reading.element,
    );
  }

  /** @param {File} file */
  load(file) {
    this.source.set(file);
    this.reading.reset();
    this.unused.clear();
    fill(this.target);
    this.inspect();
  }

  sourceChanged() {
    this.inspect(typeof this.source.value() === "string" ? TYPING_PAUSE : 0);
  }

  inspect(delay = 0) {
    this.controller.abort();
    const { signal } = (this.controller = new AbortController());
    this.inspected = new Promise((resolve) => setTimeout(resolve, delay))
      .then(() => this.fetchPreview(signal))
      .then(
        (preview) => this.show(preview),
        (error) => {
          if (signal.aborted) return;
          this.show(undefined);
          fill(this.found, failure(error));
          this.reading.element.open ||= error instanceof Refusal && error.status === 422;
        },
      );
  }

  /** @param {AbortSignal} signal @returns {Promise<Rows | undefined>} */
  async fetchPreview(signal) {
    signal.throwIfAborted();
    const body = this.source.value();
    if (body === "") return undefined;
    fill(this.found, note("Reading…"));
    const upload = { body, spelling: this.reading.spelling(), roles: this.reading.roles() };
    return ask(csvCall("table", upload, { limit: "100", sample: "true" }), signal);
  }

  /** @param {Rows | undefined} preview */
  show(preview) {
    this.preview = preview;
    const { rows = 0, columns = [] } = preview?.table ?? {};
    const names = columns.map(({ name }) => name);
    const usable = columns.filter(({ role }) => role !== "left_out");
    const guess = (usable.findLast(this.suits) ?? columns.at(-1))?.name ?? "";
    const chosen = names.includes(this.target.value) ? this.target.value : guess;
    fill(this.found, preview && note(`${count(rows, "row")}, ${count(names.length, "column")}`));
    fill(this.target, options(names));
    this.target.value = chosen;
    this.columns.hidden = !preview;
    this.targetChanged();
  }

  targetChanged() {
    this.onTarget?.(this.preview?.X.map((row) => row[this.target.value]) ?? []);
    this.showFeatures();
  }

  /** @param {boolean} wanted */
  wantTarget(wanted) {
    this.targetField.hidden = !wanted;
    this.showFeatures();
  }

  targetName() {
    return this.targetField.hidden ? "" : this.target.value;
  }

  features() {
    return this.preview?.table.columns.filter(({ name }) => name !== this.targetName()) ?? [];
  }

  showFeatures() {
    const ticks = this.features().map(({ name, role, reason }) => {
      const box = checkbox(role !== "left_out" && !this.unused.has(name));
      box.disabled = role === "left_out";
      box.onchange = () => (box.checked ? this.unused.delete(name) : this.unused.add(name));
      return Object.assign(tick(name, box), { title: reason ?? "" });
    });
    fill(this.ticks, h("fieldset", {}, h("legend", {}, "From these columns"), div("row", ticks)));
  }

  /** @returns {Promise<import("./types.js").Upload>} */
  async upload() {
    await this.inspected;
    const body = this.source.value();
    if (body === "") throw new Error("There is no table yet. Drop a CSV file, or try an example.");
    const roles = this.reading.roles();
    const unticked = this.features().flatMap(({ name }) => (this.unused.has(name) ? [name] : []));
    const ignore = [roles.ignore, ...unticked].filter(Boolean).join(",");
    const spelling = this.reading.spelling();
    return { body, spelling, roles: { target: this.targetName(), ...roles, ignore } };
  }
}
