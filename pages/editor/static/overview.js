// The whole sheet in small: where the errors, the reviewed screens and the view lie.

import { byId } from "./dom.js";
import { COLOURS } from "./pen.js";

const SIDE_SCREEN_PX = 170;

export class Overview {
  constructor(editor) {
    this.editor = editor;
    this.canvas = byId("overview");
    this.picture = Object.assign(new Image(), { src: `${editor.link.url}/thumbnail`, onload: () => this.draw() });
    this.canvas.onclick = ({ offsetX, offsetY }) => editor.viewport.panTo([offsetX / this.zoom, offsetY / this.zoom]);
  }

  draw() {
    const { about, progress, faults } = this.editor.sheet;
    if (!about || !this.picture.naturalWidth) return;
    const zoom = (this.zoom = SIDE_SCREEN_PX / Math.max(about.width, about.height));
    Object.assign(this.canvas, { width: about.width * zoom, height: about.height * zoom });
    const context = this.canvas.getContext("2d");
    const rectangle = ([left, top, right, bottom]) => [left, top, right - left, bottom - top].map((px) => px * zoom);
    context.drawImage(this.picture, 0, 0, this.canvas.width, this.canvas.height);
    context.fillStyle = `${COLOURS.line}55`;
    for (const screen of progress.reviewed) context.fillRect(...rectangle(about.screens[screen]));
    context.fillStyle = COLOURS.fault;
    for (const { point } of faults.values()) context.fillRect(point[0] * zoom - 1, point[1] * zoom - 1, 2, 2);
    Object.assign(context, { strokeStyle: COLOURS.dark, lineWidth: 1.5 }).strokeRect(...rectangle(this.editor.viewport.box));
  }
}
