// Building elements. Text is always set as text, never parsed as HTML.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child != null));
  return element;
}

export const percent = (share) => (share == null ? "" : `${Math.min(99, Math.round(share * 100))}%`);

const TOAST_MS = 5000;
let toastTimer;

export function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
}

export function openDialog(title, ...body) {
  byId("dialog-title").textContent = title;
  byId("dialog-body").replaceChildren(...body);
  byId("dialog-close").onclick = closeDialog;
  if (!byId("dialog").open) byId("dialog").showModal();
}

// `fields` maps a name to its label and first value. `done` gets what was typed, by name.
export function ask(title, fields, done) {
  const inputs = Object.entries(fields).map(([name, [label, value = ""]]) => make("label", { className: "field" }, label, make("input", { name, value, autocomplete: "off" })));
  const onsubmit = (event) => {
    event.preventDefault();
    closeDialog();
    done(Object.fromEntries(new FormData(event.target)));
  };
  openDialog(title, make("form", { onsubmit }, ...inputs, make("button", { className: "primary" }, "Save")));
  inputs[0].control.focus();
}

export const closeDialog = () => byId("dialog").close();
