// A paged list of what the daemon stores. Rows are kept across refreshes, and so is the focus.
import { ask } from "./api.js";
import { curl } from "./curl.js";
import { button, div, fill, h } from "./dom.js";
import { failure } from "./outcome.js";
import { head, scrolling } from "./table.js";

/** @typedef {import("../types.js").Child} Child */

const PAGE = "25";

/**
 * @template {{id: string}} Item
 * @param {object} settings
 * @param {"jobs" | "models"} settings.path
 * @param {string[]} settings.titles
 * @param {(item: Item) => {cells: Child[], update?: (item: Item) => void}} settings.row
 * @param {() => Record<string, string>} settings.filter
 */
export function createListing({ path, titles, row, filter }) {
  /** The `after` of each page on the way to this one. @type {(string | undefined)[]} */
  let trail = [];
  /** @type {Map<string, {line: HTMLElement, update?: (item: Item) => void}>} */
  let rows = new Map();
  /** @type {string | undefined} */
  let next;
  let latest = 0;
  let shownCall = "";
  const body = h("tbody");
  const list = scrolling(path, head(titles), body);
  const empty = div("empty", `No ${path}.`);
  const trouble = div("");
  const command = div("");
  const newer = button("Newer", () => turn(trail.slice(0, -1)));
  const older = button("Older", () => turn([...trail, next]));
  list.classList.add("listing");
  list.hidden = empty.hidden = newer.hidden = older.hidden = true;

  /** @param {Item} item */
  function createRow(item) {
    const { cells, update } = row(item);
    const line = h("tr");
    line.append(...cells.map((cell) => h("td", {}, cell)));
    return { line, update };
  }

  /** @param {Item[]} items */
  function show(items) {
    const before = rows;
    rows = new Map(items.map((item) => [item.id, before.get(item.id) ?? createRow(item)]));
    for (const [id, { line }] of before) if (!rows.has(id)) line.remove();
    [...rows.values()].forEach(({ line, update }, k) => {
      update?.(items[k]);
      if (body.children[k] !== line) body.insertBefore(line, body.children[k] ?? null);
    });
    list.hidden = items.length === 0;
    empty.hidden = items.length > 0;
    newer.hidden = trail.length === 0;
    older.hidden = !next;
  }

  /** @returns {Promise<unknown>} the error, if there was one */
  async function refresh() {
    const turn = ++latest;
    /** @type {import("../types.js").Call} */
    const call = { method: "GET", path, query: { ...filter(), limit: PAGE, after: trail.at(-1) } };
    try {
      /** @type {Record<typeof path, Item[]> & {next?: string}} */
      const reply = await ask(call);
      if (turn !== latest) return;
      next = reply.next;
      show(reply[path]);
      fill(trouble);
      if (shownCall !== JSON.stringify(call)) fill(command, curl(call));
      shownCall = JSON.stringify(call);
    } catch (error) {
      fill(trouble, failure(error));
      return error;
    }
  }

  /** @param {typeof trail} to */
  function turn(to) {
    trail = to;
    return refresh();
  }

  const complaint = div("");

  /** Does something to the list, and shows how that went. @param {() => Promise<unknown>} action */
  async function act(action) {
    fill(complaint);
    await action().catch((error) => fill(complaint, failure(error)));
    await refresh();
  }

  const element = div("stack", complaint, trouble, list, empty, div("row", newer, older), command);
  return { element, refresh, act, restart: () => turn([]) };
}
