// The connection to the server. Actions are kept, and resent, until the server acknowledges them.

const POLL_MS = 2000;
const RETRY_MS = 700;
const HURRIED_MS = 300;

// The server refused a question, or did not answer it. The message is for the operator.
export class Unanswered extends Error {}

export class Link extends EventTarget {
  #isBusy = false;
  #isDue = false;
  #timer;
  #actedAtMs = -Infinity;
  // Whether the last two actions came so close together that a second exchange would not fit between them.
  isHurried = false;

  constructor(url) {
    super();
    this.url = url;
    this.isOnline = true;
    // Kept in the tab's storage, so that a reload while offline loses nothing.
    this.pending = JSON.parse(sessionStorage.getItem(url) ?? "[]");
    this.describeView = () => ({});
  }

  send(action) {
    this.isHurried = performance.now() - this.#actedAtMs < HURRIED_MS;
    this.#actedAtMs = performance.now();
    // Not randomUUID, which browsers withhold from plain HTTP on an office network.
    this.pending.push({ ...action, key: crypto.getRandomValues(new Uint32Array(4)).join("-") });
    this.#keep();
    this.sync();
  }

  async sync() {
    this.#isDue = true;
    if (this.#isBusy) return;
    clearTimeout(this.#timer);
    this.#isBusy = true;
    while (this.#isDue) {
      this.#isDue = false;
      await this.#exchange();
    }
    this.#isBusy = false;
    this.#timer = setTimeout(() => this.sync(), this.isOnline ? POLL_MS : RETRY_MS);
  }

  query(name, parameters = {}) {
    return this.get(`query/${name}?${new URLSearchParams(parameters)}`);
  }

  async get(path) {
    const { response, reply } = await this.#request(path);
    if (reply && response.ok) return reply;
    throw new Unanswered(reply?.problem ?? "That could not be loaded. Try again.");
  }

  async #request(path, options) {
    const response = await fetch(`${this.url}/${path}`, options).catch(() => null);
    return { response, reply: (await response?.json().catch(() => null)) ?? null };
  }

  async #exchange() {
    const actions = [...this.pending];
    const view = this.describeView();
    const body = JSON.stringify({ actions, ...view });
    const { response, reply } = await this.#request("exchange", { method: "POST", body });
    this.isSignedOut = response?.status === 401;
    this.isOnline = reply !== null;
    if (reply) this.pending.splice(0, actions.length);
    this.#keep();
    if (reply) this.dispatchEvent(new CustomEvent("reply", { detail: { reply, actions, view } }));
  }

  #keep() {
    sessionStorage.setItem(this.url, JSON.stringify(this.pending));
    this.dispatchEvent(new Event("status"));
  }
}
