// The sheet's heights as the server last worked them out, and the hillshade made from them.

import { byId, toast } from "./dom.js";

// Viridis: its lightness rises all the way, so it reads without colour vision.
const RAMP = ["#440154", "#482878", "#3e4a89", "#31688e", "#26828e", "#1f9e89", "#35b779", "#6dcd59", "#b4de2c", "#fde725"];
const FIRST_LOOK_MS = 1500;

export class Relief {
  #revision;
  #firstLook;
  #isBusy = false;
  #hillshade = null;
  values = {};
  notices = null;
  intervals = [];
  isOn = false;

  constructor(editor) {
    this.editor = editor;
    byId("height-errors").onclick = () => this.review();
  }

  get isShaded() {
    return this.#hillshade !== null;
  }

  colourOf(value) {
    return RAMP[Math.round(((value - this.lowest) / (this.highest - this.lowest || 1)) * (RAMP.length - 1))];
  }

  show(isOn) {
    this.isOn = isOn;
    this.follow();
  }

  review() {
    byId("filter-type").value = "height";
    byId("filters").dispatchEvent(new Event("change"));
  }

  // Working out heights takes a second, so it waits until somebody is looking.
  follow() {
    this.#firstLook ??= setTimeout(() => this.#load(), FIRST_LOOK_MS);
    if (this.isOn || this.isShaded || this.editor.sheet.progress.open === 0) this.#load();
  }

  toggleHillshade() {
    const { viewport, sheet } = this.editor;
    this.#hillshade?.remove();
    this.#hillshade = this.isShaded ? null : viewport.overlay(this.#hillshadeUrl(), sheet.about.bounds);
    this.#hillshade?.on("error", () => {
      toast("The hillshade needs lines of two heights or more.");
      this.toggleHillshade();
      this.editor.refresh();
    });
  }

  #hillshadeUrl() {
    return `${this.editor.link.url}/hillshade?revision=${this.editor.sheet.progress.revision}`;
  }

  async #load() {
    const { link, sheet } = this.editor;
    const revision = sheet.progress?.revision;
    if (this.#isBusy || revision === this.#revision) return;
    this.#isBusy = true;
    const heights = await link.get("heights").catch(() => null);
    this.#isBusy = false;
    if (!heights) return;
    this.#revision = revision;
    const sorted = Float64Array.from(Object.values(heights.values)).sort();
    Object.assign(this, heights, { lowest: sorted[0], highest: sorted.at(-1) });
    this.#hillshade?.setUrl(this.#hillshadeUrl());
    this.editor.refresh();
    this.editor.tabs.reloadSoon();
    link.sync();
  }
}
