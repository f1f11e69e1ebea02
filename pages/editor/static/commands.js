// Everything that an operator can do, each with its key, its button and its line of help.

import { make, openDialog } from "./dom.js";
import { showAudit, showBulk } from "./galleries.js";
import { unpackLines } from "./sheet.js";
import { TOOLS } from "./tools.js";

const DIMMED_OPACITY = 0.35;
const PAN_SCREEN_PX = 200;

export function commandsOf(editor) {
  const { cards, tools, sweep, scene, viewport, link, sheet, relief } = editor;
  const hasCard = () => Boolean(cards.current);
  const isAboutLines = () => ["dangle", "intersection"].includes(cards.current?.type);
  const takeBack = (action) => () => {
    if (tools.isUnderWay) return tools.takeBackClick();
    if (!tools.name && !sweep.isOn) cards.follow();
    link.send({ action });
  };
  const isDimmed = () => viewport.scan.options.opacity < 1;
  const toggleTruth = async () => {
    sheet.truth ??= unpackLines((await link.query("truth")).lines);
    scene.showsTruth = !scene.showsTruth;
    editor.refresh();
  };
  const pan = (x, y) => () => viewport.map.panBy([x * PAN_SCREEN_PX, y * PAN_SCREEN_PX], { animate: false });

  const commands = [
    { key: "Enter", help: "Accept the first proposal, or finish a line", run: () => (tools.isUnderWay ? tools.finish() : cards.accept(0)) },
    ...[1, 2, 3].map((rank) => ({ key: `${rank}`, help: `Accept proposal ${rank}`, run: () => cards.accept(rank - 1) })),
    { key: "T", label: "True end", help: "The contour truly ends here", place: "card-buttons", isEnabled: () => cards.current?.type === "dangle", run: () => cards.settle("true_end") },
    { key: "X", label: "Delete", help: "Delete this line, or the shortest branch", place: "card-buttons", isEnabled: isAboutLines, run: () => cards.settle("delete") },
    { key: "S", label: "Skip", help: "Skip: it comes back at the end", place: "card-buttons", isEnabled: hasCard, run: () => cards.skip() },
    { key: "F", label: "Flag", help: "Skip, and leave a note", place: "step-buttons", isEnabled: hasCard, run: () => cards.flag() },
    { key: "B", label: "Back", help: "Back to the previous error or screen", place: "step-buttons", run: () => (sweep.isOn ? sweep.previous() : cards.back()) },
    { key: "Z", label: "Undo", help: "Undo the last edit or click (Ctrl+Z too)", place: "step-buttons", run: takeBack("undo") },
    { key: "Y", label: "Redo", help: "Redo (Ctrl+Y too)", place: "step-buttons", run: takeBack("redo") },
    { key: "Escape", label: "Queue", help: "Put the tool down", place: "tools", isOn: () => !tools.name, run: () => (tools.name ? tools.cancel() : (sweep.stop(), cards.resume())) },
    ...Object.entries(TOOLS).map(([name, { key, label, hint, setting }]) => ({
      key, label, help: `${label}. ${hint}`, place: setting ? "adapt-buttons" : "tools",
      isOn: () => tools.name === name, run: () => tools.choose(tools.name === name ? null : name),
    })),
    { key: "H", label: "Hide lines", help: "Hold to see the bare scan", place: "views", isOn: () => scene.hidesLines, run: () => (scene.hidesLines = true), release: () => (scene.hidesLines = false) },
    { key: "V", label: "Dim scan", help: "Dim the scan", place: "views", isOn: isDimmed, run: () => viewport.scan.setOpacity(isDimmed() ? 1 : DIMMED_OPACITY) },
    { key: "P", label: "Likelihood", help: "Show where the model sees contours", place: "views", isShown: () => sheet.about?.scale, isOn: () => viewport.probability, run: () => viewport.showProbability(viewport.probability ? null : sheet.about.extraction) },
    { key: "G", label: "Truth", help: "Show the ground truth", place: "views", isShown: () => sheet.about?.hasTruth, isOn: () => scene.showsTruth, run: toggleTruth },
    { key: "8", label: "Heights", help: "Colour the lines by height", place: "views", isOn: () => relief.isOn, run: () => relief.show(!relief.isOn) },
    { key: "9", label: "Hillshade", help: "Show the terrain that the heights make", place: "views", isOn: () => relief.isShaded, run: () => relief.toggleHillshade() },
    { key: "Q", label: "Accept many", help: "Accept all the proposals above a confidence", place: "sheet-buttons", run: () => showBulk(editor) },
    { key: "U", label: "Automatic fixes", help: "Look over the automatic fixes", place: "sheet-buttons", run: () => showAudit(editor) },
    { key: "W", label: "Sweep the sheet", help: "Look over the sheet, screen by screen", place: "sheet-buttons", isOn: () => sweep.isOn, run: () => (sweep.isOn ? sweep.stop() : sweep.start()) },
    { key: " ", label: "Reviewed, next", help: "In a sweep: mark this screen, and move on", place: "hint-buttons", isShown: () => sweep.isOn, run: () => sweep.next() },
    { label: "Finish", place: "hint-buttons", isShown: () => tools.isUnderWay && !tools.tool.clicks && !tools.tool.isLasso, run: () => tools.finish() },
    { key: "?", label: "Help", help: "This list", place: "sheet-buttons", run: () => showHelp(commands) },
    { key: "+", help: "Zoom in", run: () => viewport.map.zoomIn() },
    { key: "-", help: "Zoom out", run: () => viewport.map.zoomOut() },
    { key: "ArrowLeft", help: "Pan, as do the other arrows", repeats: true, run: pan(-1, 0) },
    { key: "ArrowRight", repeats: true, run: pan(1, 0) },
    { key: "ArrowUp", repeats: true, run: pan(0, -1) },
    { key: "ArrowDown", repeats: true, run: pan(0, 1) },
  ];
  return commands;
}

export const keyCap = (key) => make("kbd", {}, { " ": "Space", Escape: "Esc", ArrowLeft: "←" }[key] ?? key);

function showHelp(commands) {
  const lines = commands.filter(({ key, help }) => key && help).map(({ key, help }) => make("p", {}, keyCap(key), help));
  const legend = "Magenta rings are loose ends, and magenta squares are where lines meet. Lines are blue; automatic fixes have a cyan core, and yours a yellow one.";
  openDialog("Keys", make("p", {}, legend), make("div", { className: "help" }, ...lines));
}
