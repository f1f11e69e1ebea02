// The error on show, and those that follow it. The next is shown before the server has answered.

import { closeDialog, make, openDialog } from "./dom.js";

const MOST_REMEMBERED = 200;
const FEWEST_AHEAD = 3;

export class Cards {
  #ahead = [];
  #behind = [];
  #wanted;
  #lookingBackAt = null;
  #shouldCentre = true;
  previewed = 0;
  filter = {};

  constructor(editor) {
    this.editor = editor;
    this.#wanted = new URL(parent.location).searchParams.get("error")?.match(/^-?\d{1,18}_-?\d{1,18}$/)?.[0];
  }

  get current() {
    return this.#lookingBackAt ? undefined : this.#ahead[0];
  }

  get isLookingBack() {
    return this.#lookingBackAt !== null;
  }

  get areRunningOut() {
    return this.#ahead.length < FEWEST_AHEAD;
  }

  get showing() {
    return this.#wanted ?? this.#ahead[0]?.fault ?? null;
  }

  receive(cards, askedFor) {
    // The operator has jumped elsewhere since, and the next reply will be about that place.
    if (this.#wanted && askedFor !== this.#wanted) return;
    if (!this.#ahead.length && this.editor.link.pending.some(({ action }) => ["undo", "redo"].includes(action))) return;
    const before = this.#ahead[0];
    const settled = new Set(this.editor.link.pending.flatMap((action) => action.faults ?? []));
    const open = cards.filter((card) => !settled.has(card.fault));
    if (before && !this.#wanted && askedFor !== before.fault) {
      // This reply is about an earlier card, and must not change the one on show.
      this.#ahead = [before, ...open.filter((card) => !this.#overlap(card, before))];
    } else {
      this.#ahead = open;
    }
    this.#wanted = null;
    if (this.#shouldCentre || this.#ahead[0]?.fault !== before?.fault) this.#show();
  }

  jump(fault) {
    this.#remember();
    [this.#wanted, this.#ahead, this.#lookingBackAt, this.#shouldCentre] = [fault, [], null, true];
    this.editor.link.sync();
  }

  // Let the server pick the place, as after an undo.
  follow() {
    [this.#wanted, this.#ahead, this.#lookingBackAt, this.#shouldCentre] = [null, [], null, true];
  }

  setFilter(filter) {
    this.filter = filter;
    this.jump(this.showing);
  }

  accept(rank) {
    const proposal = this.current?.proposals[rank];
    if (proposal) this.#act({ action: "accept", proposal: proposal.id }, proposal.settles);
    else if (rank === 0) this.resume();
  }

  settle(action) {
    const like = this.current?.proposals.find((proposal) => proposal.action === action);
    if (this.current) this.#act({ action }, this.current.type === "dangle" ? like?.settles : []);
  }

  skip(note) {
    const first = this.current?.proposals[0];
    const isGap = first?.action === "join" && note === undefined;
    if (first) this.#act({ action: "skip", note }, isGap ? first.settles : []);
  }

  flag() {
    if (!this.current) return;
    const text = make("textarea", { rows: 3, maxLength: 2000, value: this.current.note ?? "", ariaLabel: "Note" });
    const save = () => {
      closeDialog();
      this.skip(text.value.trim() || "Flagged");
    };
    text.onkeydown = (event) => event.key === "Enter" && !event.shiftKey && (event.preventDefault(), event.stopPropagation(), save());
    openDialog("Flag this error for later", text, make("button", { className: "primary", onclick: save }, "Save the note"));
    text.focus();
  }

  back() {
    const earlier = this.#behind.pop();
    if (!earlier) return;
    if (this.editor.sheet.faults.has(earlier.fault)) {
      this.jump(earlier.fault);
      this.#behind.pop();
    } else {
      this.#lookingBackAt = earlier;
      this.editor.viewport.centre(earlier.point, this.editor.sheet.about.strokePx);
      this.editor.refresh();
    }
  }

  resume() {
    [this.#lookingBackAt, this.#shouldCentre] = [null, true];
    this.#show();
  }

  #act(action, settles = []) {
    const { current } = this;
    // Nothing is done to an error that the operator cannot see.
    if (!this.editor.viewport.shows(current.point) || this.editor.sweep.isOn) {
      this.editor.sweep.stop();
      return this.resume();
    }
    const faults = [...new Set([current.fault, ...settles])];
    this.#remember();
    this.#ahead = this.#ahead.filter((card) => !this.#overlap(card, { fault: current.fault, proposals: [{ settles: faults }] }));
    this.editor.tools.choose(null);
    this.editor.link.send({ ...action, fault: current.fault, faults });
    this.resume();
  }

  #overlap(card, other) {
    const taken = [other.fault, ...other.proposals[0].settles];
    return [card.fault, ...card.proposals[0].settles].some((fault) => taken.includes(fault));
  }

  #remember() {
    if (this.current) this.#behind = [...this.#behind.slice(-MOST_REMEMBERED), this.current];
  }

  #show() {
    const { viewport, sheet, tools, sweep } = this.editor;
    const { current } = this;
    this.previewed = 0;
    if (current && (this.#shouldCentre || !(tools.holdsTheView || sweep.isOn))) {
      viewport.centre(current.point, sheet.about.strokePx);
      this.#shouldCentre = false;
    }
    viewport.prefetch(this.#ahead.slice(1, 4).map((card) => card.point), sheet.about);
    const address = new URL(parent.location);
    if (current) address.searchParams.set("error", current.fault);
    else address.searchParams.delete("error");
    parent.history.replaceState(parent.history.state, "", address);
    this.editor.refresh();
  }
}
