// Keeps the inbox current. No card moves: a new one comes last, and a closed one stays and says how it ended.

import { element } from "/static/dom.js";
import { forgetDraft } from "/static/drafts.js";
import { call, fragment, request, textOf } from "/static/gateway.js";
import { keepCurrent } from "/static/ping/live.js";
import { watchUnsent } from "/static/ping/unsent.js";

const questions = document.getElementById("questions");
const notices = document.getElementById("notices");

const idsIn = (list) => list.dataset.ids.split(" ").filter(Boolean);
const isSending = (card) => !!card.querySelector("form[aria-busy]");

function say(card, tone, text) {
  card.querySelector(".ending .notice")?.remove();
  card.querySelector(".ending").append(element("p", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, text));
}

function close(card, tone, text) {
  card.classList.add("closed");
  for (const control of card.querySelectorAll("button, [type=checkbox]")) control.disabled = true;
  card.querySelector("[name=words]").readOnly = true;
  say(card, tone, text);
}

const outcomeOf = async (card) => textOf(await request(`/ping/questions/${card.id}/outcome`));

async function closeIfOver(card) {
  if (idsIn(questions).includes(card.id) || card.matches(".closed") || isSending(card)) return;
  const outcome = await outcomeOf(card).catch(() => "This question has closed.");
  const unsent = card.querySelector("[name=words]").value.trim() ? "What you typed was not sent. " : "";
  if (!card.matches(".closed")) close(card, "warn", unsent + outcome);
}

async function draw() {
  const [fresh, freshNotices] = (await fragment("/ping/questions")).children;
  const cards = [...questions.querySelectorAll("article")];
  for (const other of questions.querySelectorAll(":scope > :not(article)")) other.remove();
  for (const child of [...fresh.children]) {
    if (cards.some(({ id }) => id === child.id) || (cards.length && child.matches(".empty"))) continue;
    child.classList.add("arriving");
    questions.append(child);
  }
  questions.dataset.ids = fresh.dataset.ids;
  if (notices.dataset.ids !== freshNotices.dataset.ids) notices.replaceChildren(...freshNotices.children);
  notices.dataset.ids = freshNotices.dataset.ids;
  await Promise.all(cards.map(closeIfOver));
}

// The shell would load the page again, and put the next question where this one was.
questions.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [form, card] = [event.target, event.target.closest("article")];
  if (form.ariaBusy || card.matches(".closed")) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  body.set("in_place", "true");
  form.ariaBusy = "true";
  try {
    const response = await request(event.submitter?.getAttribute("formaction") ?? form.action, { method: "POST", body });
    close(card, "good", await textOf(response));
    card.dataset.sent = "";
    forgetDraft(form);
  } catch ({ code, message }) {
    if (code !== "SIGNED_OUT") say(card, "bad", message);
  }
  form.ariaBusy = null;
  await closeIfOver(card);
});

watchUnsent(idsIn(questions));
keepCurrent(draw, (signal) => call("ping", "inbox", { known: idsIn(questions), known_notices: idsIn(notices) }, { signal }));
