// Running a cell's line: live status, the answer as it streams, and what to do when it fails.

import { call, fragment, request } from "/static/gateway.js";
import { announce, element, meta, parsed } from "/static/dom.js";
import { assist } from "/static/study/composer.js";

const MESSAGES_OF_CONTEXT = 3;
const LONGEST_MESSAGE = 10_000;
const PAUSE_MILLISECONDS = 1000;
const PASSING = ["TIMEOUT", "OFFLINE", "SERVICE_UNAVAILABLE", "SERVER_ERROR"];

const words = JSON.parse(document.querySelector("#cells")?.dataset.words ?? "{}");
const running = new Set();

// By form, the lines that are being answered. A reload ends their requests, so they are asked again.
const UNANSWERED = `unanswered\n${meta("user").content}`;
const interrupted = JSON.parse(sessionStorage.getItem(UNANSWERED) ?? "{}");
const unanswered = {};
sessionStorage.removeItem(UNANSWERED);
addEventListener("beforeunload", () => sessionStorage.setItem(UNANSWERED, JSON.stringify(unanswered)));

class Cell {
  constructor(article, form) {
    this.id = article.dataset.id;
    this.form = form;
    this.composer = assist(form, words.purposes);
    for (const part of ["exchanges", "status", "troubles"]) this[part] = article.querySelector(`.${part}`);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.composer.line) this.start(this.composer.line);
    });
    this.recall();
    this.resume().catch(({ code, message }) => code === "SIGNED_OUT" || this.notice("bad", message));
    const cut = interrupted[form.action];
    if (cut && cut.after === this.savedAt) this.start(cut.line, cut.confirm);
  }

  get savedAt() {
    return [...this.exchanges.children].findLast(({ dataset }) => dataset.time)?.dataset.time ?? "";
  }

  get storageKey() {
    return ["exchanges", meta("user").content, this.id].join("\n");
  }

  /** Put back the exchange that this tab showed before the saved one. */
  recall() {
    const saved = this.exchanges.lastElementChild;
    const shown = parsed(sessionStorage.getItem(this.storageKey) ?? "").querySelectorAll(".exchange");
    if (saved) this.arrange([...shown], saved);
  }

  /** Show the saved response, after the latest other exchange. */
  arrange(exchanges, saved) {
    const earlier = exchanges.filter(({ dataset }) => dataset.time && dataset.time !== saved.dataset.time).slice(-1);
    for (const each of earlier) {
      if (!each.querySelector(".unsaved")) each.append(element("small", { class: "unsaved" }, words.unsaved));
    }
    this.exchanges.replaceChildren(...earlier, saved);
    try {
      sessionStorage.setItem(this.storageKey, this.exchanges.innerHTML);
    } catch {
      // The storage is full. The last response is on the server.
    }
  }

  /** A job goes on through a reload, so its result is awaited again. */
  async resume() {
    const exchange = this.exchanges.lastElementChild;
    const pending = [...(exchange?.querySelectorAll("[data-pending]") ?? [])];
    if (!pending.length) return;
    for (const { dataset } of pending) {
      while ((await call("study", "get_result", { id: dataset.pending })).pending) {
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
      }
    }
    const response = await this.response();
    if (exchange === this.exchanges.lastElementChild) exchange.replaceWith(response);
  }

  /** What the cell shows is its context. Only the last response is stored. */
  get history() {
    const messages = [...this.exchanges.children].flatMap(({ dataset }) => [
      { role: "user", content: dataset.line },
      { role: "assistant", content: dataset.answer.slice(0, LONGEST_MESSAGE) },
    ]);
    return messages.slice(-MESSAGES_OF_CONTEXT);
  }

  start(line, confirm = false) {
    if (this.form.ariaBusy) return;
    unanswered[this.form.action] = { line, confirm, after: this.savedAt };
    const run = this.run(line, confirm).finally(() => {
      running.delete(run);
      delete unanswered[this.form.action];
    });
    running.add(run);
  }

  async run(line, confirm) {
    const args = { input: line, cell_id: this.id, history: this.history, confirm };
    const answer = element("p", { class: "lines" });
    const live = element("div", { class: "exchange stack" }, element("p", { class: "heading" }, line), answer);
    this.form.ariaBusy = "true";
    this.troubles.replaceChildren();
    this.exchanges.append(live);
    this.report({ message: words.working });
    let isAnswered = false;
    try {
      const onProgress = (progress) => this.report(progress);
      const asked = await call("study", "ask", args, { onProgress, onText: (piece) => answer.append(piece) });
      if (asked.question || Object.keys(asked.toolResults).length) this.composer.sent(line);
      for (const [name, report] of Object.entries(asked.reports)) await this.finish(name, report, line);
      await this.show();
      isAnswered = true;
      for (const [name, error] of Object.entries(asked.errors)) this.complain(error, line, name);
    } catch (error) {
      this.complain(error, line);
    }
    live.remove();
    const isClean = isAnswered && !this.troubles.children.length;
    this.status.replaceChildren(element("span", { class: "unseen" }, isClean ? words.ready : ""));
    this.form.ariaBusy = null;
  }

  /** A model's job may outlast the call that started it. */
  async finish(name, report, line) {
    try {
      while (report.pending) {
        report = await call("study", "get_result", { id: report.id }, { onProgress: (progress) => this.report(progress) });
      }
    } catch (error) {
      return this.complain(error, line, name);
    }
    if (!report.id) this.notice("warn", `/${name}: ${words.nothingMade}`);
    else if (report.stopped_early) {
      this.notice("warn", `/${name}: ${words.stoppedEarly}`, this.button(words.retry, line));
    }
  }

  response() {
    return fragment(`/study/cells/${encodeURIComponent(this.id)}`);
  }

  async show() {
    const response = await this.response();
    this.arrange([...this.exchanges.children], response.firstElementChild);
  }

  report({ message, done, total }) {
    if (!message) return;
    this.status.textContent = `${message}…${total > 1 ? ` ${done}/${total}` : ""}`;
  }

  complain({ code, field, message }, line, command) {
    // The shell has offered to sign in.
    if (code === "SIGNED_OUT") return;
    const text = element("span", {}, command ? `/${command}: ${message}` : message);
    if (PASSING.includes(code)) this.notice("bad", text, this.button(words.retry, line));
    else if (field === "confirm") this.notice("warn", text, this.button(words.goAhead, line, true));
    else if (code === "MODEL_REQUIRED") this.notice("warn", text, element("a", { href: "/settings" }, words.setModel));
    else this.notice("bad", text);
  }

  notice(tone, ...children) {
    this.troubles.append(element("div", { class: `notice ${tone} spread` }, ...children));
  }

  button(label, line, confirm) {
    const made = element("button", { type: "button", class: "small" }, label);
    made.addEventListener("click", () => {
      // The new attempt takes the place of the one that fell short.
      if (this.exchanges.lastElementChild?.dataset.line === line) this.exchanges.lastElementChild.remove();
      this.start(line, confirm);
    });
    return made;
  }
}

for (const form of document.querySelectorAll(".composer")) new Cell(form.closest(".cell"), form);

async function addInPlace(form) {
  const added = await request(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  const next = new URL(added.headers.get("Steward-Location"), location);
  const page = await fragment(next);
  const cell = page.querySelector(next.hash);
  document.querySelector("#cells").append(cell);
  document.querySelector("#adding").replaceWith(page.querySelector("#adding"));
  for (const composer of cell.querySelectorAll(".composer")) new Cell(cell, composer);
  cell.querySelector("textarea, [role=combobox]").focus();
}

// Leaving the page would end an answer that is streaming. So a cell is added in place, and other forms wait.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!running.size || event.defaultPrevented) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  if (form.closest("#adding")) {
    await addInPlace(form).catch(({ message }) => announce("outcome", "bad", message));
    form.ariaBusy = null;
  } else {
    await Promise.allSettled(running);
    form.ariaBusy = null;
    form.requestSubmit();
  }
});

addEventListener("click", ({ target }) => {
  if (!target.matches(".cell summary") || target.parentElement.open) return;
  requestAnimationFrame(() => target.parentElement.querySelector("textarea, [role=combobox]").focus());
});

// A new cell gets the focus once the browser has scrolled to it, which would take the focus away.
addEventListener("load", () =>
  requestAnimationFrame(() => document.querySelector(":target [open] :is(textarea, [role=combobox])")?.focus()),
);
