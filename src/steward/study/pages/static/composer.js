// The input line: completions for @ and /, and chips for what it uses.

import { call } from "/static/gateway.js";
import { element, withdraw } from "/static/dom.js";
import { forgetDraft, keepDraft } from "/static/drafts.js";

const MOST_CHIPS = 6;

export function assist(form, purposes) {
  const input = form.elements.input;
  const [list, chips] = [form.querySelector(".endings"), form.querySelector(".chips")];
  let offer = { endings: [] };
  let [active, latest] = [0, 0];

  async function preview() {
    const turn = ++latest;
    const [before, after] = [input.value.slice(0, input.selectionStart), input.value.slice(input.selectionStart)];
    const seen = /[@/]/.test(input.value) && (await call("study", "preview_line", { before, after }).catch(() => null));
    if (turn !== latest) return;
    const { resources = [], commands: used = [], endings = [], unfinished = "" } = seen || {};
    const files = resources.slice(0, MOST_CHIPS).map((file) => `@${file}`);
    if (resources.length > MOST_CHIPS) files.push(`+${resources.length - MOST_CHIPS}`);
    const names = [...files, ...used.map((name) => `/${name}`)];
    chips.replaceChildren(...names.map((name) => element("li", { class: "badge" }, name)));
    const head = before.slice(0, before.length - unfinished.length);
    show({ endings: document.activeElement === input ? endings : [], head, after, line: input.value });
  }

  function show(next = { endings: [] }) {
    offer = next;
    list.replaceChildren(...offer.endings.map(option));
    list.hidden = !offer.endings.length;
    input.ariaExpanded = String(!list.hidden);
    highlight(0);
  }

  function option(ending, place) {
    const hint = element("small", {}, ending.startsWith("/") ? purposes[ending.slice(1)] : "");
    const made = element("li", { id: `${list.id}-${place}`, role: "option" }, ending, hint);
    made.addEventListener("click", () => choose(ending));
    return made;
  }

  function highlight(place) {
    active = place;
    [...list.children].forEach((each, other) => (each.ariaSelected = String(other === place)));
    if (list.hidden) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[place].id);
    list.children[place]?.scrollIntoView({ block: "nearest" });
  }

  function choose(ending) {
    const start = `${offer.head}${ending} `;
    input.value = start + offer.after.trimStart();
    input.setSelectionRange(start.length, start.length);
    keepDraft(form);
    show();
    preview();
  }

  input.addEventListener("input", preview);
  input.addEventListener("blur", () => show());
  // The line keeps the focus while an option is pressed.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const count = offer.endings.length;
    const step = { ArrowDown: 1, ArrowUp: count - 1 }[event.key];
    // An offer for what the line held a keystroke ago would undo that keystroke.
    if (!count || event.isComposing || offer.line !== input.value) return;
    if (step !== undefined) highlight((active + step) % count);
    else if (event.key === "Enter" || (event.key === "Tab" && !event.shiftKey)) choose(offer.endings[active]);
    else if (event.key === "Escape") show();
    else return;
    event.preventDefault();
  });

  return {
    get line() {
      return input.value.trim();
    },
    /** The server has this line. One that was typed meanwhile stays. */
    sent(line) {
      if (this.line !== line) return;
      input.value = "";
      forgetDraft(form);
      withdraw("restored");
      show();
      preview();
    },
  };
}
