// Binding the commands to keys and buttons.

import { commandsOf, keyCap } from "./commands.js";
import { byId, make } from "./dom.js";

export class Controls {
  #buttons = new Map();

  constructor(editor) {
    this.editor = editor;
    this.commands = commandsOf(editor);
    for (const command of this.commands.filter(({ place }) => place)) this.#addButton(command);
    // The focus may be in this frame or in the page around it.
    const listening = new AbortController();
    for (const target of [document, parent.document]) {
      target.addEventListener("keydown", (event) => this.#keyDown(event), { signal: listening.signal });
      target.addEventListener("keyup", (event) => this.#run(this.#commandFor(event)?.release), { signal: listening.signal });
    }
    addEventListener("pagehide", () => listening.abort());
    // Otherwise Enter would press the last button again, and letters would change the last list.
    document.addEventListener("click", ({ target, detail }) => detail && !byId("dialog").open && target.closest("button, a")?.blur());
    document.addEventListener("change", ({ target }) => target.matches("select") && target.blur());
  }

  refresh() {
    for (const [{ isOn, isEnabled, isShown }, button] of this.#buttons) {
      if (isOn) button.ariaPressed = Boolean(isOn());
      if (isEnabled) button.disabled = !isEnabled();
      if (isShown) button.hidden = !isShown();
    }
  }

  #addButton(command) {
    const button = make("button", { title: command.help ?? "" }, command.label, command.key && keyCap(command.key));
    if (command.release) {
      button.onpointerdown = () => this.#run(command.run);
      button.onpointerup = button.onpointerleave = () => this.#run(command.release);
    } else {
      button.onclick = () => this.#run(command.run);
    }
    byId(command.place).append(button);
    this.#buttons.set(command, button);
  }

  #commandFor({ key, ctrlKey, metaKey, shiftKey, altKey }) {
    let name = { Delete: "X", "=": "+" }[key] ?? (key.length === 1 ? key.toUpperCase() : key);
    if (ctrlKey || metaKey) name = { Z: shiftKey ? "Y" : "Z", Y: "Y" }[name];
    return name && !altKey ? this.commands.find((command) => command.key === name) : undefined;
  }

  #keyDown(event) {
    const isTyping = event.target.closest?.("input, textarea, select");
    const isPressingButton = ["Enter", " "].includes(event.key) && event.target.ownerDocument === document && event.target.closest("button, a");
    const command = this.#commandFor(event);
    if (!command || isTyping || isPressingButton || byId("dialog").open) return;
    event.preventDefault();
    event.stopPropagation();
    const isAllowed = (command.isEnabled?.() ?? true) && (!command.isShown || command.isShown());
    if (isAllowed && (!event.repeat || command.repeats)) this.#run(command.run);
  }

  #run(action) {
    if (!action || !this.editor.sheet.about) return;
    action();
    this.editor.refresh();
  }
}
