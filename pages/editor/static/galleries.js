// Fixes as pictures: those about to be accepted in bulk, and those made automatically.

import { closeDialog, make, openDialog, percent } from "./dom.js";

const LEGEND = "Yellow is added, and magenta removed.";
const CONFIDENCES = [0.95, 0.9, 0.8, 0.7, 0.6, 0.5];

function figure(src, { title, confidence }, button) {
  const caption = make("figcaption", { className: "row" }, `${title} ${percent(confidence)}`, button);
  return make("figure", {}, make("img", { src, alt: title }), caption);
}

function sendAndClose(link, action) {
  link.send(action);
  closeDialog();
}

// Null if the operator closes the dialog first.
async function planBulk(link, confidence) {
  const waiting = make("p", {}, "Weighing every error…");
  openDialog("Accept many at once", waiting);
  while (true) {
    const reply = await link.query("bulk", { confidence });
    if (!waiting.checkVisibility()) return null;
    if (!reply.left) return reply;
    waiting.textContent = `Weighing every error… ${reply.left.toLocaleString()} to go`;
  }
}

export async function showBulk(editor, confidence = 0.8) {
  const { link } = editor;
  const planned = await planBulk(link, confidence);
  if (!planned) return;
  const { plan, count, samples } = planned;
  const options = CONFIDENCES.map((value) => make("option", { value, selected: value === confidence }, percent(value)));
  const choice = make("select", { ariaLabel: "Least confidence", onchange: () => showBulk(editor, Number(choice.value)) }, ...options);
  const onclick = () => sendAndClose(link, { action: "bulk", plan });
  openDialog(
    "Accept many at once",
    make("div", { className: "row" },
      make("p", {}, "Proposals at least ", choice, ` sure. This is a random sample. ${LEGEND} One undo takes them all back.`),
      make("button", { id: "accept-all", className: "primary", disabled: !count, onclick }, `Accept ${count.toLocaleString()}`)),
    make("div", { className: "gallery" }, ...samples.map((sample) => figure(`${link.url}/proposals/${sample.id}.jpg`, sample))),
  );
}

export async function showAudit(editor, page = 0) {
  const { link } = editor;
  const { count, entries, hasMore } = await link.query("audit", { page });
  const revertButton = (entry) => make("button", {
    onclick: ({ target }) => {
      link.send({ action: "revert", entry: entry.id });
      Object.assign(target, { disabled: true, textContent: "Reverted" });
    },
  }, "Revert");
  openDialog(
    "Automatic fixes",
    make("div", { className: "row" },
      make("p", {}, `${count.toLocaleString()} were made, and the least sure come first. ${LEGEND}`),
      make("div", { className: "row" },
        make("button", { disabled: !page, onclick: () => showAudit(editor, page - 1) }, "Previous"),
        make("button", { disabled: !hasMore, onclick: () => showAudit(editor, page + 1) }, "Next"),
        make("button", { disabled: !count, onclick: () => sendAndClose(link, { action: "revert_automatic" }) }, "Revert all"))),
    make("div", { className: "gallery" }, ...entries.map((entry) => figure(`${link.url}/edits/${entry.id}.jpg`, entry, revertButton(entry)))),
  );
}
