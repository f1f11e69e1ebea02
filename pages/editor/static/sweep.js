// Stepping through the sheet a screen at a time.

import { toast } from "./dom.js";

export class Sweep {
  screen = null;
  doubts = null;

  constructor(editor) {
    this.editor = editor;
  }

  get isOn() {
    return this.screen !== null;
  }

  start() {
    this.#goTo(this.#nextUnreviewed(-1) ?? 0);
  }

  startAt([x, y]) {
    const screen = this.editor.sheet.about.screens.findIndex(([left, top, right, bottom]) => x >= left && x <= right && y >= top && y <= bottom);
    this.#goTo(Math.max(screen, 0));
  }

  stop() {
    this.screen = this.doubts = null;
    this.editor.refresh();
  }

  next() {
    if (!this.isOn) return;
    this.editor.link.send({ action: "screen", screen: this.screen, reviewed: true });
    const next = this.#nextUnreviewed(this.screen);
    if (next !== undefined) return this.#goTo(next);
    this.stop();
    toast("Every screen is reviewed.");
  }

  previous() {
    if (!this.screen) return;
    this.editor.link.send({ action: "screen", screen: this.screen - 1, reviewed: false });
    this.#goTo(this.screen - 1);
  }

  async look() {
    const { screen } = this;
    if (!this.isOn) return;
    const doubts = await this.editor.link.query("doubts", { screen });
    if (screen === this.screen) this.doubts = doubts;
    this.editor.scene.redraw();
  }

  #nextUnreviewed(after) {
    const { sheet, link } = this.editor;
    const sent = link.pending.filter((action) => action.reviewed).map((action) => action.screen);
    const done = new Set([...sheet.progress.reviewed, ...sent]);
    const left = [...sheet.about.screens.keys()].filter((screen) => !done.has(screen));
    return left.find((screen) => screen > after) ?? left[0];
  }

  #goTo(screen) {
    [this.screen, this.doubts] = [screen, null];
    this.editor.viewport.fit(this.editor.sheet.about.screens[screen]);
    this.editor.refresh();
    this.look();
  }
}
