// Builds the editor round the Folium map, and passes the server's replies to its parts.

import { Cards } from "./cards.js";
import { Controls } from "./controls.js";
import { byId, make, toast } from "./dom.js";
import { Link, Unanswered } from "./link.js";
import { Overview } from "./overview.js";
import { Panel } from "./panel.js";
import { Relief } from "./relief.js";
import { Scene } from "./scene.js";
import { Sheet } from "./sheet.js";
import { Sweep } from "./sweep.js";
import { Tabs } from "./tabs.js";
import { Tools } from "./tools.js";
import { Viewport } from "./viewport.js";

async function layOut(map) {
  const [markup, styles] = await Promise.all(
    ["editor.html", "editor.css"].map(async (name) => (await fetch(new URL(name, import.meta.url))).text()),
  );
  document.body.append(make("style", {}, styles), make("div", { id: "editor", innerHTML: markup }));
  byId("stage").prepend(map.getContainer());
  new ResizeObserver(() => map.invalidateSize({ animate: false })).observe(map.getContainer());
  map.invalidateSize({ animate: false });
}

class Editor {
  constructor(map, scan, url) {
    this.link = new Link(url);
    this.sheet = new Sheet();
    this.viewport = new Viewport(map, scan, url);
    const parts = { cards: Cards, tools: Tools, sweep: Sweep, relief: Relief, scene: Scene, overview: Overview, panel: Panel, tabs: Tabs, controls: Controls };
    for (const [name, Part] of Object.entries(parts)) this[name] = new Part(this);
    this.link.describeView = () => ({
      revision: this.sheet.progress?.revision,
      showing: this.cards.showing,
      filter: this.cards.filter,
      // Proposals take ten times as long as storing an edit, so they are asked for afterwards.
      wantsCards: !this.link.pending.length || this.link.isHurried || this.cards.areRunningOut,
    });
    this.link.addEventListener("status", () => this.panel.refresh());
    this.link.addEventListener("reply", ({ detail }) => this.#receive(detail));
  }

  refresh() {
    this.panel.refresh();
    this.controls.refresh();
    this.scene.redraw();
  }

  #receive({ reply, actions, view }) {
    for (const text of reply.problem ? [reply.problem] : reply.refusals) toast(text);
    if (reply.problem) return;
    const hasChanged = actions.length > 0 || reply.progress.revision !== view.revision;
    const shownBefore = this.cards.current?.fault;
    this.sheet.update(reply);
    if (reply.sheet && this.viewport.probability) this.viewport.showProbability(reply.sheet.extraction);
    if (view.revision === undefined && !reply.cards.length) this.viewport.fit([0, 0, reply.sheet.width, reply.sheet.height]);
    if (reply.cards) this.cards.receive(reply.cards, view.showing);
    else this.link.sync();
    if (hasChanged || this.cards.current?.fault !== shownBefore) this.tabs.reloadSoon();
    if (reply.progress.revision !== view.revision) this.sweep.look();
    if (view.revision === undefined) this.#showAskedPlace();
    this.relief.follow();
    this.refresh();
  }

  #showAskedPlace() {
    const point = new URL(parent.location).searchParams.get("at")?.split(",").map(Number);
    if (point?.length === 2 && point.every(Number.isFinite)) this.sweep.startAt(point);
  }
}

export async function start(map, scan, url) {
  await layOut(map);
  addEventListener("unhandledrejection", (event) => {
    toast(event.reason.message);
    if (event.reason instanceof Unanswered) event.preventDefault();
  });
  // Exposed for the browser tests and the benchmark.
  window.editor = new Editor(map, scan, url);
  window.focus();
  await window.editor.link.sync();
}
