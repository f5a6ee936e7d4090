// Words typed for a question that closed before they were sent. They stay, in this tab, until discarded.

import { meta } from "/static/dom.js";

const KEY = `ping.unsent\n${meta("user").content}`;
const template = document.getElementById("unsent");

const fieldOf = (card) => card.querySelector("[name=words]");
const typedInto = (card) => ({ id: card.id, question: card.dataset.gist, words: fieldOf(card).value });
const hasUnsent = (card) => !("sent" in card.dataset) && !!fieldOf(card).value.trim();

function show({ id, question, words }) {
  const card = Object.assign(template.content.firstElementChild.cloneNode(true), { id });
  card.querySelector("[data-question]").textContent = card.dataset.gist = question;
  fieldOf(card).value = words;
  // It keeps its room, or the questions below would slide up.
  card.querySelector("button").addEventListener("click", () => {
    fieldOf(card).value = "";
    card.style.visibility = "hidden";
  });
  template.before(card);
}

/** A closed question's card lasts only until the page is loaded again. Then its words get one of their own. */
export function watchUnsent(openIds) {
  const typed = () => [...document.querySelectorAll("main article")].filter(hasUnsent).map(typedInto);
  const save = () => sessionStorage.setItem(KEY, JSON.stringify(typed()));
  for (const each of JSON.parse(sessionStorage.getItem(KEY)) ?? []) if (!openIds.includes(each.id)) show(each);
  document.addEventListener("visibilitychange", save);
  addEventListener("pagehide", save);
}
