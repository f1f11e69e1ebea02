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

export const closeDialog = () => byId("dialog").close();
