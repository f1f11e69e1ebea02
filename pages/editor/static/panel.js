// The progress, the error on show, and the notices over the map.

import { keyCap } from "./commands.js";
import { byId, make, percent } from "./dom.js";

export class Panel {
  #shown;

  constructor(editor) {
    this.editor = editor;
  }

  refresh() {
    this.#notices();
    if (!this.editor.sheet.progress) return;
    this.#progress();
    this.#card();
    this.#hint();
  }

  #notices() {
    const { link, sheet } = this.editor;
    const waiting = link.pending.length;
    const job = sheet.progress?.job;
    let text = job && (job.state === "failed" ? `Extracting again failed. ${job.message}` : `Extracting again: ${job.message}…`);
    if (!link.isOnline) text = `The connection is lost. ${waiting ? `${waiting} of your actions will be saved when it is back.` : "Trying again…"}`;
    if (link.isSignedOut) text = "You are no longer signed in. Open a new invitation link, and your unsaved actions will be sent.";
    Object.assign(byId("banner"), { textContent: text ?? "", hidden: !text });
    byId("saved").textContent = waiting ? "Saving…" : "All saved";
  }

  #progress() {
    const { open, fixes, share, secondsLeft, others } = this.editor.sheet.progress;
    const noticeCount = this.editor.relief.notices?.length;
    Object.assign(byId("height-errors"), { hidden: !noticeCount, textContent: `${noticeCount} more to check by height` });
    byId("others").textContent = others.length ? `Also here: ${others.join(", ")}` : "";
    const minutes = Math.ceil(secondsLeft / 60);
    byId("open").textContent = open.toLocaleString();
    byId("open-noun").textContent = open === 1 ? "error left" : "errors left";
    byId("fixes").textContent = fixes.toLocaleString();
    byId("share").value = share;
    byId("time-left").textContent = open ? `about ${minutes < 100 ? `${minutes} min` : `${Math.round(minutes / 60)} h`} to go` : "";
  }

  #card() {
    const { cards } = this.editor;
    const card = cards.current;
    const [title, text] = card ? [card.title, card.note || (card.note === "" ? "You skipped this earlier." : "Point at a fix to see it.")] : this.#withoutCard();
    byId("card-title").textContent = title;
    byId("card-text").textContent = text;
    byId("card").dataset.fault = card?.fault ?? "";
    // Rebuilding the buttons under the pointer could swallow a click.
    const shown = JSON.stringify([title, card?.fault, card?.proposals.map(({ id }) => id)]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    byId("proposals").replaceChildren(...(card?.proposals.map((proposal, rank) => this.#proposal(proposal, rank)) ?? this.#nextStep()));
  }

  #withoutCard() {
    const { cards, sheet, link } = this.editor;
    if (cards.isLookingBack) return ["This one is settled", "Undo takes back your last edit."];
    if (sheet.progress.status === "done") return ["This sheet is done", "Download it under Sheet."];
    if (cards.filter.type === "height" && sheet.progress.open) return [this.editor.relief.notices ? "No heights to check" : "One moment…", "Set the filter to any type for the other errors."];
    if (!sheet.progress.open) return ["No errors left", "A missed contour raises no error, so sweep the sheet before you finish."];
    if (sheet.progress.others.length && !link.pending.length && !cards.showing) return ["Nothing for you just now", "The others have the errors that are left, or none matches the filter."];
    return link.pending.length || cards.showing ? ["One moment…", ""] : ["Nothing matches the filter", ""];
  }

  #nextStep() {
    const { cards, sheet, link } = this.editor;
    const button = (label, onclick) => [make("button", { className: "primary", onclick }, label)];
    if (cards.isLookingBack) return button("Back to the queue", () => cards.resume());
    const canFinish = !sheet.progress.open && sheet.progress.status !== "done";
    return canFinish ? button("Mark the sheet as done", () => link.send({ action: "status", status: "done" })) : [];
  }

  #proposal({ title, action, confidence }, rank) {
    const { cards, scene } = this.editor;
    const preview = (index) => () => {
      cards.previewed = index;
      scene.redraw();
    };
    const properties = { className: rank ? "" : "primary", onclick: () => cards.accept(rank), onpointermove: preview(rank), onpointerleave: preview(0) };
    const button = make("button", properties, keyCap(rank ? `${rank + 1}` : "Enter"), make("span", {}, title), make("span", {}, percent(confidence)));
    button.dataset.action = action;
    return button;
  }

  #hint() {
    const { tools, sweep, sheet } = this.editor;
    const sweeping = sweep.isOn && `Screen ${sweep.screen + 1} of ${sheet.about.screens.length}. Yellow is ink with no line; magenta is a line with no ink.`;
    const text = tools.tool?.hint ?? sweeping;
    byId("hint").hidden = !text;
    byId("hint-text").textContent = text || "";
    byId("kind").hidden = tools.name !== "kind";
  }
}
