// Sending forms. The page is left only once the server has taken one, so a failure loses nothing.

import { meta, parsed, renewRequestId, showFaults, withdraw } from "/static/dom.js";
import { forgetDraft, keepDraft, store } from "/static/drafts.js";
import { checkSignIn, request, textOf } from "/static/gateway.js";

const LEFT_BEHIND = "answer left behind";

const loaded = { main: document.querySelector("main"), title: document.title };
const showsAnswer = () => !loaded.main.isConnected;

async function send(form, submitter) {
  const action = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location);
  const fields = new FormData(form, submitter);
  form.ariaBusy = "true";
  try {
    await (form.getAttribute("method") === "post" ? post(form, action, fields) : ask(form, action, fields));
  } catch (error) {
    form.ariaBusy = null;
    refuse(form, error);
  }
}

/** A form that goes in the address. It may lead to a download, which leaves this page where it is. */
async function ask(form, action, fields) {
  await checkSignIn();
  action.search = new URLSearchParams(fields);
  form.ariaBusy = null;
  taken(form);
  go(action);
}

async function post(form, action, fields) {
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const response = await request(action, { method: "POST", body });
  const next = response.headers.get("Steward-Location");
  const html = await textOf(response);
  if (response.ok) taken(form);
  if (next?.startsWith("/sign-in")) sessionStorage.clear();
  // An answer whose own form is taken, such as "nothing is saved yet", is no longer true.
  if (next) return go(new URL(next, location), showsAnswer());
  form.ariaBusy = null;
  showAnswer(html);
}

function taken(form) {
  forgetDraft(form);
  renewRequestId(form);
  for (const kind of ["outcome", "restored"]) withdraw(kind);
  for (const control of form.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

function refuse(form, { code, field, faults, message }) {
  if (code === "SIGNED_OUT") return withdraw("outcome");
  if (field === "request_id") {
    renewRequestId(form);
    keepDraft(form);
  }
  withdraw("restored");
  showFaults(form, faults ?? [{ message }]);
}

function go(address, replacing = false) {
  if (address.href.split("#")[0] !== location.href.split("#")[0]) return location[replacing ? "replace" : "assign"](address);
  // To a browser, going to this very address may mean no more than scrolling. So this entry is first renamed.
  history.replaceState(null, "", `${location.pathname}?${location.search ? "" : "-"}`);
  location.replace(address);
}

/** A page that answers a form has no address. It is kept in the history, so Back and reloading send nothing. */
function showAnswer(answer) {
  if (!showsAnswer()) {
    history.replaceState({ answer: null }, "");
    history.pushState({ answer: null }, "");
  }
  const isSecret = show(answer).querySelector("[data-secret]");
  try {
    history.replaceState({ answer: isSecret ? null : answer, user: meta("user").content }, "");
  } catch {
    // It is too large for the history, as a preview that holds its file can be.
    history.replaceState({ answer: null }, "");
  }
  scrollTo(0, 0);
}

/** Signing in leads back to this address, but to a new entry of the history. */
function carryAnswerOverSignIn() {
  if (!meta("user").content) return;
  const left = JSON.parse(sessionStorage.getItem(LEFT_BEHIND));
  sessionStorage.removeItem(LEFT_BEHIND);
  const hasSignedIn = document.referrer.startsWith(`${location.origin}/sign-in`);
  if (hasSignedIn && left?.address === location.href && answerIn(left)) showAnswer(left.answer);
  addEventListener("pagehide", () => {
    if (answerIn(history.state)) store(LEFT_BEHIND, { ...history.state, address: location.href });
  });
}

const answerIn = (state) => (state?.user === meta("user").content ? state.answer : null);

function show(answer) {
  const page = answer && parsed(answer);
  const { main, title } = page ? { main: page.querySelector("main"), title: page.querySelector("title").text } : loaded;
  document.querySelector("main").replaceWith(main);
  document.title = title;
  main.toggleAttribute("data-answer", !!answer);
  main.tabIndex = -1;
  main.focus({ preventScroll: true });
  return main;
}

/** A browser keeps an entry's state on a link to its own address, so "Start again" would show the answer again. */
function leaveAnswer(event) {
  const isPlain = !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey);
  if (!(isPlain && showsAnswer() && event.target.closest("a")?.href === location.href.split("#")[0])) return;
  event.preventDefault();
  go(new URL(location.pathname + location.search, location));
}

export function watchForms() {
  if (answerIn(history.state)) show(history.state.answer);
  carryAnswerOverSignIn();
  // An entry with no state is a jump within the page that is showing.
  addEventListener("popstate", ({ state }) => state && show(answerIn(state)));
  addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));
  addEventListener("click", leaveAnswer);
  addEventListener("change", ({ target }) => target.matches("[data-submit]") && target.form.requestSubmit());
  addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented) return;
    event.preventDefault();
    if (!form.ariaBusy && (!form.dataset.confirm || confirm(form.dataset.confirm))) send(form, event.submitter);
  });
}
