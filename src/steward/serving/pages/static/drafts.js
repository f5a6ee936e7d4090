// What is typed into a form is kept, in this tab, until it is sent. It outlives a reload, a redraw and a sign-in.

import { announce, element, meta, withdraw, words } from "/static/dom.js";

const UNKEPT = ["password", "file", "hidden", "submit", "button"];
const PER_SENDING = ["csrf", "request_id"];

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

/** A draft belongs to the form as it was drawn, so that one wine's correction never lands on another. */
function keyOf(form) {
  if (!keys.has(form)) {
    const drawn = controls(form)
      .filter(({ name }) => !PER_SENDING.includes(name))
      .map((control) => `${control.name}=${String(drawnValue(control)).slice(0, 200)}`);
    keys.set(form, ["draft", meta("user").content, form.getAttribute("action") ?? location.pathname, ...drawn].join("\n"));
  }
  return keys.get(form);
}

/** A script that changes a field itself calls this. */
export function keepDraft(form) {
  if (kept(form).every((control) => valueOf(control) === drawnValue(control))) return forgetDraft(form);
  // With its request id, a draft whose answer was lost cannot be saved twice.
  const draft = { values: kept(form).map(valueOf), requestId: form.elements.request_id?.value };
  try {
    sessionStorage.setItem(keyOf(form), JSON.stringify(draft));
  } catch {
    // The storage is full. The text is still in the form.
  }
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
    if (draft.values[index] === drawnValue(control)) return;
    control[isTicked(control) ? "checked" : "value"] = draft.values[index];
    reveal(control);
  });
  if (lastTypedIn?.isConnected === false && keyOf(lastTypedIn.form) === keyOf(form) && document.activeElement === document.body) {
    kept(form)[kept(lastTypedIn.form).indexOf(lastTypedIn)]?.focus({ preventScroll: true });
  }
  return true;
}

export function reveal(control) {
  for (let fold = control; (fold = fold.parentElement?.closest("details")); ) fold.open = true;
}

export function watchDrafts() {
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
