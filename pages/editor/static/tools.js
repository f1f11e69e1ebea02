// The hand tools. They gather clicks; the server decides what those mean.

import { ask, byId, toast } from "./dom.js";
import { toPoint } from "./viewport.js";

// `clicks` is how many finish the gesture; with neither that nor `isLasso`, Enter does.
export const TOOLS = {
  join: { label: "Join", key: "J", clicks: 2, hint: "Click two loose ends." },
  draw: { label: "Draw", key: "D", snaps: true, hint: "Click along the contour. Finish on a loose end, or with Enter." },
  magnet: { label: "Trace ink", key: "M", snaps: true, sends: "draw", hint: "Click now and then along the contour, and the line follows the ink." },
  redraw: { label: "Redraw", key: "R", hint: "Click on a line, along its right course, and on the line again. Then press Enter." },
  cut: { label: "Cut", key: "C", clicks: 1, hint: "Click where a line should part." },
  delete: { label: "Delete line", key: "L", clicks: 1, hint: "Click a line or a branch." },
  kind: { label: "Kind", key: "K", clicks: 1, hint: "Click a line to make it" },
  erase: { label: "Erase", key: "E", isLasso: true, hint: "Drag round what should go." },
  area: { label: "End area", key: "A", isLasso: true, hint: "Drag round a village, lake or cliff where contours end. Click inside one to remove it." },
  true_end: { label: "Mark end", key: "N", clicks: 1, hint: "Click an end where the contour truly stops." },
  height: { label: "Height", key: "I", clicks: 1, asks: { value: "Height (leave empty to remove yours)" }, hint: "Click a line, then type its height." },
  slope: { label: "Slope", key: "O", isLasso: true, asks: { value: "Height of the first line", step: "Step (negative if you dragged downhill)" }, hint: "Drag across a slope to number every line crossed." },
  spot: { label: "Spot height", key: ".", clicks: 1, asks: { value: "Height (leave empty to remove it)" }, hint: "Click a summit or another point, then type its height." },
  neatline: { label: "Redraw the neatline", setting: "neatline", hint: "Click the corners of the mapped area, then press Enter." },
  ink: { label: "Point at contours", setting: "ink_points", hint: "Click on a few contours, so that their ink is known. Then press Enter." },
};
const LASSO_STEP_SCREEN_PX = 4;

export class Tools {
  #legs = []; // one list of points for each click
  #pointer = null;
  #isDragging = false;
  #work = Promise.resolve();
  name = null;

  constructor(editor) {
    this.editor = editor;
    const { map } = editor.viewport;
    map.on("click", ({ latlng }) => this.#inTurn(() => this.#click(toPoint(latlng))));
    map.on("dblclick", () => this.finish());
    map.on("mousedown", ({ latlng, originalEvent }) => originalEvent.button === 0 && this.#press(toPoint(latlng)));
    map.on("mousemove", ({ latlng }) => this.#move(toPoint(latlng)));
    document.addEventListener("mouseup", () => this.#release());
  }

  get tool() {
    return TOOLS[this.name];
  }

  get isUnderWay() {
    return this.#legs.length > 0;
  }

  // After these, more work at the same place is likely, so the queue must not pull the map away.
  get holdsTheView() {
    return Boolean(this.name) && !["join", "true_end"].includes(this.name);
  }

  get sketch() {
    return this.name === "ink" || !this.isUnderWay ? [] : [...this.#legs.flat(), ...(this.#pointer ? [this.#pointer] : [])];
  }

  get anchors() {
    if (!this.tool || this.tool.isLasso) return [];
    const hovered = this.#pointer && this.#endNear(this.#pointer);
    return [...this.#legs.map((leg) => leg.at(-1)), ...(hovered ? [hovered.point] : [])];
  }

  choose(name) {
    [this.name, this.#legs, this.#isDragging] = [name, [], false];
    if (this.tool?.asks) this.editor.relief.show(true);
    const { map } = this.editor.viewport;
    map.dragging[this.tool?.isLasso ? "disable" : "enable"]();
    map.getContainer().classList.toggle("tooled", Boolean(name));
    this.editor.refresh();
  }

  cancel() {
    this.choose(this.isUnderWay ? this.name : null);
  }

  takeBackClick() {
    this.#legs.pop();
    this.editor.refresh();
  }

  finish() {
    this.#inTurn(() => this.tool && !this.tool.clicks && this.#send());
  }

  // A magnetic step waits for the server, and later clicks must wait for it.
  #inTurn(step) {
    this.#work = this.#work.then(step).catch((error) => toast(error.message));
  }

  #endNear(point) {
    const fault = this.editor.sheet.faultNear(point, this.editor.viewport.reachPx);
    return fault?.type === "dangle" && (this.tool.snaps || ["join", "true_end"].includes(this.name)) ? fault : null;
  }

  async #click(clicked) {
    const { sheet, viewport, cards, link } = this.editor;
    if (!this.tool) {
      const fault = sheet.faultNear(clicked, viewport.reachPx);
      return fault && cards.jump(fault.id);
    }
    if (this.tool.isLasso) return;
    const end = this.#endNear(clicked);
    const [point, start] = [end?.point ?? clicked, this.#legs.at(-1)?.at(-1)];
    if (this.name === "magnet" && start) {
      const { path } = await link.query("magnet", { step: JSON.stringify({ start, end: point, reach: viewport.reachPx }) });
      this.#legs.push(path.slice(1));
    } else {
      this.#legs.push([point]);
    }
    if (this.#legs.length === this.tool.clicks || (this.tool.snaps && end && start)) this.#send();
    this.editor.refresh();
  }

  #press(point) {
    if (this.tool?.isLasso) [this.#legs, this.#isDragging] = [[[point]], true];
  }

  #move(point) {
    this.#pointer = point;
    byId("pointer").textContent = `column ${point[0].toFixed(1)}, row ${point[1].toFixed(1)}`;
    const last = this.#legs.at(-1)?.at(-1);
    const hasMoved = last && Math.hypot(point[0] - last[0], point[1] - last[1]) * this.editor.viewport.zoom > LASSO_STEP_SCREEN_PX;
    if (this.#isDragging && hasMoved) this.#legs.push([point]);
    if (this.tool) this.editor.scene.redraw();
  }

  #release() {
    if (this.#isDragging) this.#send();
  }

  #send() {
    const points = this.#legs.flat();
    if (!points.length) return;
    const { link, viewport, relief } = this.editor;
    const { setting, asks, label, sends = this.name } = this.tool;
    const use = (typed) => link.send({ action: "tool", tool: sends, points, reach: viewport.reachPx, kind: byId("kind").value, ...typed });
    if (setting) link.send({ action: "adapt", [setting]: points });
    else if (asks) ask(label, { value: [asks.value], ...(asks.step && { step: [asks.step, relief.intervals[0]] }) }, use);
    else use();
    this.choose(setting ? null : this.name);
  }
}
