// What is typed into a form is kept, in this tab, until it is sent. It outlives a reload, a redraw and a sign-in.

import { announce, element, meta, reveal, withdraw, words } from "/static/dom.js";

const UNKEPT = ["password", "file", "hidden", "submit", "button"];
const PER_SENDING = ["csrf", "request_id"];
const AN_ID = /(^|_)id$/;

const keys = new WeakMap();
let lastTypedIn;

const controls = (form) => [...form.elements].filter((each) => each.matches("input, textarea, select"));
const kept = (form) => controls(form).filter((each) => !UNKEPT.includes(each.type));
const isTicked = (control) => ["checkbox", "radio"].includes(control.type);
const valueOf = (control) => (isTicked(control) ? control.checked : control.value);

function drawnValue(control) {
  if (control.options) return ([...control.options].find((each) => each.defaultSelected) ?? control.options[0])?.value ?? "";
  return isTicked(control) ? control.defaultChecked : control.defaultValue;
}

/**
 * A draft belongs to one record, so that a wine's correction never lands on another. The addresses and ids tell which,
 * whatever has changed in it since. A page that answers a form has no address, so there all that was drawn counts.
 */
function keyOf(form) {
  if (!keys.has(form)) {
    const counts = ({ name }) => form.closest("[data-answer]") || AN_ID.test(name);
    const drawn = controls(form)
      .filter(({ name }) => !PER_SENDING.includes(name))
      .map((control) => `${control.name}=${counts(control) ? String(drawnValue(control)).slice(0, 200) : ""}`);
    const place = [location.pathname + location.search, form.getAttribute("action")];
    keys.set(form, ["draft", meta("user").content, ...place, ...drawn].join("\n"));
  }
  return keys.get(form);
}

export function store(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // The storage is full. What is on the page is still there.
  }
}

/** A script that changes a field itself calls this. */
export function keepDraft(form) {
  const values = kept(form).map((control) => (valueOf(control) === drawnValue(control) ? null : valueOf(control)));
  if (values.every((value) => value === null)) return forgetDraft(form);
  // With its request id, a draft whose answer was lost cannot be saved twice.
  store(keyOf(form), { values, requestId: form.elements.request_id?.value });
}

/** A script that sends a form itself calls this once the server has it. */
export function forgetDraft(form) {
  sessionStorage.removeItem(keyOf(form));
}

/** Whether there was a draft to put back. */
function restore(form) {
  const draft = JSON.parse(sessionStorage.getItem(keyOf(form)));
  if (!draft) return false;
  if (draft.requestId) form.elements.request_id.value = draft.requestId;
  kept(form).forEach((control, index) => {
    if (draft.values[index] === null) return;
    control[isTicked(control) ? "checked" : "value"] = draft.values[index];
    reveal(control);
  });
  if (lastTypedIn?.isConnected === false && keyOf(lastTypedIn.form) === keyOf(form) && document.activeElement === document.body) {
    kept(form)[kept(lastTypedIn.form).indexOf(lastTypedIn)]?.focus({ preventScroll: true });
  }
  return true;
}

export function watchDrafts() {
  // On a later visit, a search that came back would stand over results that are not its own.
  if (performance.getEntriesByType("navigation")[0]?.type !== "reload") document.querySelectorAll("form[role=search]").forEach(forgetDraft);
  const restored = [...document.forms].filter(restore);
  if (restored.length) {
    const discard = element("button", { type: "button", class: "small" }, words.discard);
    discard.addEventListener("click", () => {
      for (const form of restored) form.reset();
      withdraw("restored");
    });
    announce("restored", "warn", words.restored, discard);
  }
  addEventListener("input", ({ target }) => {
    if (!target.form) return;
    lastTypedIn = target;
    keepDraft(target.form);
  });
  addEventListener("reset", ({ target }) => forgetDraft(target));
  new MutationObserver(() => [...document.forms].filter((form) => !keys.has(form)).forEach(restore)).observe(document.body, {
    childList: true,
    subtree: true,
  });
}
