// The lower panel: the queue, the history and the sheet as a whole.

import { byId, make, percent } from "./dom.js";

// Lists wait for a pause, so that they never hold up a run of quick fixes.
const PAUSE_MS = 600;
const FIGURES = {
  intersections: "Lines meet",
  dangles: "Loose ends",
  errors: "Errors, grouped",
  wrong_joins: "Wrong joins",
  completeness: "Share of the truth found",
  correctness: "Share that is true",
};

export class Tabs {
  #open = "queue";
  #timer;

  constructor(editor) {
    this.editor = editor;
    const { link, sheet } = editor;
    for (const tab of byId("tabs").children) tab.onclick = () => this.#choose(tab.dataset.tab);
    byId("filters").onchange = () => {
      if (this.#filter().type === "height") editor.relief.show(true);
      editor.cards.setFilter(this.#filter());
    };
    byId("relief-settings").onchange = () => link.send({ action: "interval", interval: byId("interval").value, unit: byId("unit").value || null });
    byId("download-dem").href = `${link.url}/dem`;
    byId("download").href = `${link.url}/export`;
    byId("finish").onclick = () => link.send({ action: "status", status: sheet.progress.status === "done" ? "in_review" : "done" });
    byId("extract").onclick = () => link.send({ action: "adapt", scale: Number(byId("scale").value) || null });
    byId("extract-plain").onclick = () => link.send({ action: "adapt", scale: null, neatline: [], ink_points: [] });
    byId("go-back").onclick = () => link.send({ action: "go_back" });
  }

  reloadSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#reload(), PAUSE_MS);
  }

  #choose(name) {
    this.#open = name;
    for (const tab of byId("tabs").children) {
      tab.ariaSelected = tab.dataset.tab === name;
      byId(`${tab.dataset.tab}-tab`).hidden = tab.dataset.tab !== name;
    }
    this.#reload();
  }

  #reload() {
    if (!this.editor.link.isOnline || !this.editor.sheet.about) return;
    ({ queue: () => this.#queue(), history: () => this.#history(), sheet: () => this.#sheet() })[this.#open]();
  }

  #filter() {
    const [least_confidence, most_confidence] = byId("filter-confidence").value.split(" ").map(Number);
    return { type: byId("filter-type").value || null, state: byId("filter-state").value || null, least_confidence, most_confidence };
  }

  async #queue() {
    const { link, cards } = this.editor;
    const listed = await link.query("listing", { from: cards.showing ?? "", filter: JSON.stringify(cards.filter) });
    byId("queue-list").replaceChildren(...listed.cards.map(({ fault, title, note, confidence }) =>
      make("li", { onclick: () => cards.jump(fault), ariaCurrent: fault === cards.showing },
        make("span", {}, title, note === null ? null : ` · ${note || "skipped"}`),
        make("span", { className: "muted" }, percent(confidence)))));
  }

  async #history(before) {
    const { link, viewport, sheet } = this.editor;
    const { entries, hasMore } = await link.query("history", before ? { before } : {});
    const rows = entries.map(({ id, title, author, time, isActive, point }) => {
      const when = new Date(time * 1000).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
      return make("li", { onclick: () => point && viewport.centre(point, sheet.about.strokePx) },
        make("span", { className: isActive ? "" : "undone" }, title, make("br"), make("small", { className: "muted" }, `${author}, ${when}`)),
        isActive ? make("button", { onclick: () => link.send({ action: "revert", entry: id }) }, "Revert") : null);
    });
    const more = make("li", { onclick: () => (more.remove(), this.#history(entries.at(-1).id)) }, "Show older edits");
    byId("history-list")[before ? "append" : "replaceChildren"](...rows, ...(hasMore ? [more] : []));
  }

  async #sheet() {
    const { about, progress } = this.editor.sheet;
    Object.assign(byId("finish"), { textContent: progress.status === "done" ? "Reopen" : "Mark as done", disabled: progress.open > 0 });
    const { intervals, lowest, highest } = this.editor.relief;
    if (document.activeElement !== byId("interval")) byId("interval").value = about.interval ?? "";
    byId("interval").placeholder = intervals.length ? `found: ${intervals.join(", ")}` : "not known";
    byId("unit").value = about.unit ?? "";
    byId("download-dem").hidden = !(highest > lowest);
    byId("scale-caveat").hidden = about.isScaleKnown;
    byId("go-back").hidden = !about.canGoBack;
    byId("scale-now").textContent = about.scale ? `(now ${Math.round(about.scale * 100)}%)` : "";
    const { before, now } = await this.editor.link.query("comparison");
    const row = (tag, ...cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, `${cell ?? "–"}`)));
    const rows = Object.entries(FIGURES).filter(([key]) => key in now).map(([key, name]) => row("td", name, before[key], now[key]));
    byId("comparison").replaceChildren(row("th", "", "Before review", "Now"), ...rows);
  }
}
