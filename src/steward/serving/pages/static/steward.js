// What every page does: forms and their drafts, local times, copying and printing.

import { showLocalTimes, words } from "/static/dom.js";
import { watchDrafts } from "/static/drafts.js";
import { watchForms } from "/static/forms.js";

async function copy(button) {
  const text = button.parentElement.querySelector("pre");
  getSelection().selectAllChildren(text);
  // A page on plain HTTP has no clipboard; the text is selected all the same.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(text.textContent);
  button.textContent = words.copied;
}

addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copy(target);
  if (target.matches("[data-print]")) print();
});

showLocalTimes(document);
watchForms();
watchDrafts();
const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - innerWidth / 2;
