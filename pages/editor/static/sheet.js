// The browser's copy of a sheet: what there is to draw.

export function unpackLines({ ids, counts, styles, points }) {
  const text = atob(points);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const all = new Float32Array(bytes.buffer);
  let end = 0;
  return ids.map((id, index) => {
    const xy = all.subarray(end, (end += 2 * counts[index]));
    return { id, xy, style: styles[index], box: boxOf(xy) };
  });
}

function boxOf(xy) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (let index = 0; index < xy.length; index += 2) {
    left = Math.min(left, xy[index]);
    right = Math.max(right, xy[index]);
    top = Math.min(top, xy[index + 1]);
    bottom = Math.max(bottom, xy[index + 1]);
  }
  return [left, top, right, bottom];
}

export class Sheet {
  about = null;
  progress = null;
  truth = null;
  lines = new Map();
  marks = new Map();
  faults = new Map();

  update(reply) {
    if (reply.sheet) {
      this.about = reply.sheet;
      for (const layer of [this.lines, this.marks, this.faults]) layer.clear();
    }
    this.progress = reply.progress;
    for (const id of reply.removed) this.lines.delete(id) || this.marks.delete(id);
    for (const line of unpackLines(reply.lines)) this.lines.set(line.id, line);
    for (const [id, mark] of Object.entries(reply.marks)) this.marks.set(id, mark);
    for (const [id, fault] of Object.entries(reply.faults)) {
      if (fault) this.faults.set(id, { id, point: fault.slice(0, 2), type: fault[2] });
      else this.faults.delete(id);
    }
  }

  faultNear([x, y], reachPx) {
    let nearest = null;
    for (const fault of this.faults.values()) {
      const distancePx = Math.hypot(fault.point[0] - x, fault.point[1] - y);
      if (distancePx <= reachPx) [nearest, reachPx] = [fault, distancePx];
    }
    return nearest;
  }
}
