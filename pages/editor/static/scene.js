// What is drawn over the scan, from the bottom up.

import { COLOURS, Pen } from "./pen.js";

const LINE_STYLES = {
  regular: { colour: COLOURS.line, width: 1.6 },
  index: { colour: COLOURS.line, width: 2.8 },
  intermediate: { colour: COLOURS.line, width: 1.6, dash: [7, 4] },
  form: { colour: COLOURS.line, width: 1.6, dash: [14, 4] },
  automatic: { colour: COLOURS.automatic, width: 1.6, casing: COLOURS.line },
  operator: { colour: COLOURS.added, width: 1.6, casing: COLOURS.line },
};
const ADDED = { colour: COLOURS.added, width: 3.5, casing: COLOURS.dark };
const REMOVED = { colour: COLOURS.fault, width: 3.5, casing: COLOURS.light };
const FAULT = { colour: COLOURS.fault, width: 2, casing: COLOURS.light };
const MARK = { colour: COLOURS.dark, width: 1.5, casing: COLOURS.light };
// Further out than this, everything is a hairline: wider strokes are slow and hide the map.
const DETAIL_ZOOM = 0.7;

export class Scene {
  #frame = null;
  hidesLines = false;
  showsTruth = false;

  constructor(editor) {
    this.editor = editor;
    this.pen = new Pen(editor.viewport);
    editor.viewport.map.on("move zoom resize", () => this.redraw());
  }

  redraw() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.pen.clear();
      if (this.editor.sheet.about && !this.hidesLines) this.#draw();
      this.editor.overview.draw();
    });
  }

  #draw() {
    const { pen } = this;
    const { sheet, sweep, tools, cards, relief } = this.editor;
    const isDetailed = pen.zoom * sheet.about.strokePx >= 2 * DETAIL_ZOOM;
    const seen = (lines) => [...lines].filter((line) => pen.sees(line.box));
    pen.lines([sheet.about.neatline], { ...MARK, dash: [10, 6] });
    if (this.showsTruth) pen.lines(seen(sheet.truth ?? []).map((line) => line.xy), { colour: `${COLOURS.truth}90`, width: isDetailed ? 6 : 1 });
    if (sweep.doubts) {
      pen.lines(sweep.doubts.missed, { colour: `${COLOURS.added}b0`, width: 6 });
      pen.lines(sweep.doubts.bare, { colour: `${COLOURS.fault}80`, width: 8 });
    }
    (relief.isOn ? this.#drawHeights : this.#drawLines).call(this, seen(sheet.lines.values()), isDetailed);
    this.#drawMarks();
    const card = !tools.name && !sweep.isOn && cards.current;
    // The current error's own marker would hide a short fix.
    this.#drawFaults([...sheet.faults.values()].filter(({ id }) => id !== card?.fault), isDetailed);
    if (card) this.#drawCard(card, cards.previewed);
    pen.lines([tools.sketch.flat()], { ...ADDED, width: 2 });
    pen.rings(tools.anchors, 8, { ...ADDED, width: 2 });
  }

  #drawLines(lines, isDetailed) {
    for (const [style, alike] of Map.groupBy(lines, (line) => line.style)) {
      this.pen.lines(alike.map((line) => line.xy), isDetailed ? LINE_STYLES[style] : { colour: COLOURS.line, width: 1 });
    }
  }

  #drawHeights(lines, isDetailed) {
    const { pen } = this;
    const { relief } = this.editor;
    const colourOf = ({ id }) => (id in relief.values ? relief.colourOf(relief.values[id]) : COLOURS.unknown);
    for (const [colour, alike] of Map.groupBy(lines, colourOf)) {
      pen.lines(alike.map((line) => line.xy), { colour, width: isDetailed ? 2.5 : 1, dash: colour === COLOURS.unknown && isDetailed ? [2, 5] : [] });
    }
    const labelled = isDetailed ? lines.filter((line) => line.id in relief.values) : [];
    pen.texts(labelled.map(({ id, xy }) => ({ point: pen.middleOf(xy), text: relief.values[id] })).filter(({ point }) => point), MARK);
    pen.rings(relief.notices ?? [], isDetailed ? 9 : 3, { ...FAULT, dash: [3, 4] });
  }

  #drawMarks() {
    const { area = [], true_end: ends = [], height = [], spot = [] } = Object.groupBy(this.editor.sheet.marks.values(), (mark) => mark.type);
    this.pen.lines(area.map(({ xy }) => xy), { ...MARK, dash: [3, 5] });
    this.pen.squares(ends.map(({ xy }) => xy), 2, { ...MARK, fill: COLOURS.dark });
    const entered = [...height, ...spot].map(({ type, xy, value }) => ({ point: xy, text: type === "spot" ? `▲${value}` : value }));
    this.pen.texts(entered, { colour: COLOURS.dark, casing: COLOURS.added });
  }

  #drawFaults(shown, isDetailed) {
    const { dangle = [], intersection = [] } = Object.groupBy(shown, (fault) => fault.type);
    const points = (faults) => faults.map((fault) => fault.point);
    if (isDetailed) {
      this.pen.rings(points(dangle), 4.5, FAULT);
      this.pen.squares(points(intersection), 5.5, FAULT);
    } else {
      this.pen.squares(points([...dangle, ...intersection]), 2, { fill: COLOURS.fault });
    }
  }

  #drawCard(card, previewed) {
    const { pen } = this;
    const proposal = card.proposals[previewed] ?? card.proposals[0];
    pen.lines(card.proposals.flatMap((other) => other.drawn), { ...ADDED, width: 1.5, dash: [1, 6] });
    pen.lines(proposal.erased, REMOVED);
    pen.lines(proposal.drawn, ADDED);
    if (proposal.action === "true_end") pen.squares([card.point], 4, { ...ADDED, width: 2, fill: COLOURS.added });
    pen.rings([card.point], 26, { ...FAULT, width: 2.5 });
  }
}
