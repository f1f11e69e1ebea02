// Drawing in scan pixels on one canvas over the map.

// Apart in lightness as well as hue, so that they hold for every kind of colour blindness.
export const COLOURS = {
  line: "#0a6cff",
  automatic: "#00e0e0",
  added: "#ffd600",
  fault: "#e6007e",
  truth: "#009e73",
  unknown: "#8c8c8c",
  dark: "#1a1a1a",
  light: "#ffffff",
};
const LABEL_SCREEN_PX = [44, 18];
const FINEST_STEP_SCREEN_PX = 1.5;

export class Pen {
  constructor(viewport) {
    this.viewport = viewport;
    this.canvas = L.DomUtil.create("canvas", "drawing", viewport.map.getContainer());
    this.context = this.canvas.getContext("2d");
  }

  clear() {
    const { x, y } = this.viewport.map.getSize().multiplyBy(devicePixelRatio).round();
    if (this.canvas.width !== x || this.canvas.height !== y) Object.assign(this.canvas, { width: x, height: y });
    this.context.reset();
    this.context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.context, { lineJoin: "round", lineCap: "round" });
    this.box = this.viewport.box;
    this.zoom = this.viewport.zoom;
  }

  sees([left, top, right, bottom]) {
    return right >= this.box[0] && left <= this.box[2] && bottom >= this.box[1] && top <= this.box[3];
  }

  toScreen([x, y]) {
    return [(x - this.box[0]) * this.zoom, (y - this.box[1]) * this.zoom];
  }

  lines(polylines, style) {
    const path = new Path2D();
    for (const xy of polylines) this.#trace(path, xy);
    this.#paint(path, style);
  }

  rings(points, radius, style) {
    const path = new Path2D();
    for (const [x, y] of this.#visible(points)) {
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, 2 * Math.PI);
    }
    this.#paint(path, style);
  }

  squares(points, radius, style) {
    const path = new Path2D();
    for (const [x, y] of this.#visible(points)) path.rect(x - radius, y - radius, 2 * radius, 2 * radius);
    this.#paint(path, style);
  }

  // Labels that would cover an earlier one are left out.
  texts(labels, { colour, casing }) {
    const context = Object.assign(this.context, { font: "600 12px system-ui", textAlign: "center", textBaseline: "middle", fillStyle: colour, strokeStyle: casing, lineWidth: 3 });
    const drawn = [];
    context.setLineDash([]);
    for (const { point, text } of labels) {
      const [x, y] = this.toScreen(point);
      if (drawn.some(([otherX, otherY]) => Math.abs(x - otherX) < LABEL_SCREEN_PX[0] && Math.abs(y - otherY) < LABEL_SCREEN_PX[1])) continue;
      drawn.push([x, y]);
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
    }
  }

  // The middle one of a line's vertices that are in view.
  middleOf(xy) {
    const seen = [];
    for (let index = 0; index < xy.length; index += 2) if (this.sees([xy[index], xy[index + 1], xy[index], xy[index + 1]])) seen.push(index);
    return seen.length ? [xy[seen[seen.length >> 1]], xy[seen[seen.length >> 1] + 1]] : null;
  }

  #visible(points) {
    return points.filter(([x, y]) => this.sees([x, y, x, y])).map((point) => this.toScreen(point));
  }

  // Leaves out segments that are off the screen, and vertices too close to tell apart.
  #trace(path, xy) {
    const { zoom } = this;
    const [left, top, right, bottom] = this.box;
    const finestPx = FINEST_STEP_SCREEN_PX / zoom;
    let [lastX, lastY, isDown] = [xy[0], xy[1], false];
    for (let index = 2; index < xy.length; index += 2) {
      const x = xy[index];
      const y = xy[index + 1];
      if (index < xy.length - 2 && Math.abs(x - lastX) + Math.abs(y - lastY) < finestPx) continue;
      const isOff = Math.max(x, lastX) < left || Math.min(x, lastX) > right || Math.max(y, lastY) < top || Math.min(y, lastY) > bottom;
      if (!isOff && !isDown) path.moveTo((lastX - left) * zoom, (lastY - top) * zoom);
      if (!isOff) path.lineTo((x - left) * zoom, (y - top) * zoom);
      isDown = !isOff;
      lastX = x;
      lastY = y;
    }
  }

  #paint(path, { colour, width, casing, dash = [], fill }) {
    const { context } = this;
    if (fill) {
      context.fillStyle = fill;
      context.fill(path);
    }
    context.setLineDash(dash);
    for (const [strokeStyle, lineWidth] of [[casing, width + 2.5], [colour, width]]) {
      if (strokeStyle) Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
    }
  }
}
