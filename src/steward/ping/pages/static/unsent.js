// Words typed for a question that closed before they were sent. They stay, in this tab, until discarded.

import { meta } from "/static/dom.js";

const KEY = `ping.unsent\n${meta("user").content}`;
const template = document.getElementById("unsent");

const fieldOf = (card) => card.querySelector("[name=words]");
const typedInto = (card) => ({ id: card.id, question: card.querySelector("[data-question]").textContent, words: fieldOf(card).value });

/** Its own answer is on the way. Once that is taken, the page is loaded again. */
export const isSending = (card) => !!card.querySelector("form[aria-busy]");
const hasUnsent = (card) => !isSending(card) && !!fieldOf(card)?.value.trim();

function show({ id, question, words }) {
  const card = Object.assign(template.content.firstElementChild.cloneNode(true), { id });
  card.querySelector("[data-question]").textContent = question;
  fieldOf(card).value = words;
  card.querySelector("button").addEventListener("click", () => card.remove());
  template.before(card);
  return card;
}

/** Take a closed question's card away, but not what was typed into it. */
export function retire(card) {
  if (hasUnsent(card)) {
    const field = fieldOf(show(typedInto(card)));
    if (card.contains(document.activeElement)) field.focus();
  }
  card.remove();
}

/** A question may also close while this page is away, as it is during a sign-in. */
export function watchUnsent(openIds) {
  const typed = () => [...document.querySelectorAll("main article")].filter(hasUnsent).map(typedInto);
  const save = () => sessionStorage.setItem(KEY, JSON.stringify(typed()));
  for (const each of JSON.parse(sessionStorage.getItem(KEY)) ?? []) if (!openIds.includes(each.id)) show(each);
  document.addEventListener("visibilitychange", save);
  addEventListener("pagehide", save);
}
