// A page inside a chat. Links and forms go to two tools, which answer with HTML. It follows host.js, in one module.

const MILLISECONDS_FOR_THE_INPUT = 1500;
const TOLD_CHARACTERS = 12_000;

const [backButton, reloadButton, resizeButton] = document.querySelectorAll(".toolbar button");
const say = (name) => (words[host.locale?.split("-")[0]] ?? words.en)[name];
const isBusy = () => document.body.ariaBusy === "true";

/** The pages that were left, and `current`. Each has an `address`, and keeps its `main`. */
const earlier = [];
let current;
let abilities = {};
let ticks = new Set();
let chosenFile;
let lastTurn = 0;
let deeds = "";

// Asking for pages

/** Returns a page, or throws its `faults`. */
async function callTool(name, args) {
  const result = await request("tools/call", { name, arguments: { ...args, locale: host.locale ?? navigator.language } }).catch(() => ({}));
  const { error, ...page } = result.structuredContent ?? { error: { faults: [{ message: say("offline") }] } };
  if (error) throw error;
  if (!page.gzipped_html) return page;
  const bytes = Uint8Array.from(atob(page.gzipped_html), (letter) => letter.charCodeAt(0));
  return { ...page, html: await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text() };
}

/** Show the page that `fetching` gives, unless another was asked for meanwhile. A failure leaves this one as it is. */
async function go(fetching, { form, replacing = false, quietly = false, anchor } = {}) {
  const turn = ++lastTurn;
  document.body.ariaBusy = "true";
  try {
    const page = await fetching;
    if (page.has_written) deeds = `${deeds}\n- ${page.told}`.slice(-TOLD_CHARACTERS);
    if (turn !== lastTurn) return;
    // What answered a form, such as a preview, is no longer true once its own form is taken.
    const isSpent = replacing || (page.has_written && current?.is_answer) || (current?.address === page.address && !page.is_answer);
    if (current && !isSpent) earlier.push(current);
    if (page.has_written) current.isTypedIn = false;
    show({ ...page, main: drawn(page) }, { quietly, anchor });
  } catch (error) {
    if (turn !== lastTurn) return;
    if (!current && !replacing) await go(callTool(setup.read, {}), { replacing: true, quietly });
    if (error.faults?.some(({ field }) => field === "request_id")) renewRequestId(form);
    showFaults(form ?? element("form"), error.faults ?? [{ message: String(error) }]);
    document.querySelector("[data-loading]")?.remove();
    if (!quietly && !form?.contains(document.activeElement.closest("[aria-invalid]"))) focusOn(document.querySelector("[data-outcome]"));
  } finally {
    if (turn === lastTurn) document.body.ariaBusy = null;
  }
}

function follow(address, options) {
  return go(callTool(setup.read, { address }), { anchor: address.split("#")[1], ...options });
}

function goBack() {
  const page = earlier.pop();
  // A page is read afresh, unless that would lose something.
  if (page.is_answer || page.isTypedIn) show(page, {});
  else follow(page.address, { replacing: true });
}

// Drawing

function drawn({ html, may_write, language }) {
  document.documentElement.lang = language;
  const page = parsed(html);
  const main = page.querySelector("main");
  main.dataset.title = page.querySelector("title").text;
  for (const picture of main.querySelectorAll("img[src^='/']")) {
    const address = picture.getAttribute("src");
    picture.removeAttribute("src");
    if (picture.parentElement.matches("a")) picture.parentElement.replaceWith(picture);
    callTool(setup.read, { address }).then((found) => (picture.src = found.picture), () => {});
  }
  for (const held of chosenFile ? main.querySelectorAll("[data-chosen-file]") : []) {
    if (held.matches("img")) held.src = `data:${chosenFile.type};base64,${chosenFile.content}`;
    else held.value = chosenFile.content;
  }
  const writing = may_write ? [] : main.querySelectorAll("form[method=post] button");
  for (const button of writing) button.disabled = true;
  if (writing.length) main.append(element("small", {}, say("readOnly")));
  return main;
}

function show(page, { quietly, anchor }) {
  current = page;
  document.querySelector("main").replaceWith(page.main);
  document.documentElement.lang = page.language;
  document.title = page.main.dataset.title;
  for (const box of page.main.querySelectorAll("[data-tick]")) box.checked = ticks.has(box.dataset.tick);
  drawToolbar();
  dispatchEvent(new Event("pageshow"));
  if (quietly) return;
  focusOn(document.getElementById(anchor) ?? page.main.querySelector("[data-outcome]") ?? page.main.querySelector("h1"));
  report();
}

/** A redrawing takes the focus away, and the frame may be taller than what shows of it. */
function focusOn(target) {
  if (!target) return;
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus();
}

function drawToolbar() {
  backButton.textContent = `← ${say("back")}`;
  backButton.hidden = !earlier.length;
  reloadButton.textContent = say("reload");
  reloadButton.hidden = !!(current?.is_answer || current?.isTypedIn);
  resizeButton.textContent = say(host.displayMode === "fullscreen" ? "exitFullScreen" : "fullScreen");
  resizeButton.hidden = !host.availableDisplayModes?.includes("fullscreen");
}

/** Tell the assistant what the person did. Each report takes the place of the last, so it holds all. */
function report() {
  const text = [
    `The person is looking at "${document.title}" in Steward's view.`,
    !current.has_written && current.told,
    deeds && `They have done this there already, so do not do it again:${deeds}`,
    ticks.size && `Ticked: ${[...ticks].join(", ")}.`,
  ].filter(Boolean).join("\n");
  request("ui/update-model-context", { content: [{ type: "text", text }] }).catch(() => {});
  if (!abilities.viewState || abilities.viewState.readOnly) return;
  const address = [...earlier, current].findLast((page) => !page.is_answer)?.address;
  request("ui/set-view-state", { state: { address, ticks: [...ticks] } }).catch(() => {});
}

// Forms

async function submit(form, submitter) {
  const action = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? current.address;
  const [address, anchor] = action.split("#");
  const entries = [...new FormData(form, submitter)];
  const fields = entries.filter(([, value]) => typeof value === "string");
  if (form.getAttribute("method") !== "post") return follow(`${address.split("?")[0]}?${new URLSearchParams(fields)}`, { form, anchor });
  const chosen = entries.filter(([, value]) => value instanceof File && value.name);
  if (chosen.reduce((sum, [, file]) => sum + file.size, 0) > setup.fileBytes) {
    return showFaults(form, [{ field: chosen[0][0], message: say("tooLarge") }]);
  }
  const named = fields.map(([name, value]) => ({ name, value }));
  const posting = Promise.all(chosen.map(encoded)).then((files) => callTool(setup.post, { address, fields: named, files }));
  return go(posting, { form, anchor });
}

async function encoded([field, file]) {
  const reader = new FileReader();
  await new Promise((onload, onerror) => Object.assign(reader, { onload, onerror: () => onerror(reader.error) }).readAsDataURL(file));
  chosenFile = { type: file.type, content: reader.result.split(",")[1] ?? "" };
  return { field, name: file.name, content: chosenFile.content };
}

/** A frame may not use `confirm`, so the question takes the form's place. */
function askToConfirm(form, submitter) {
  const yes = element("button", { type: "button", class: "small danger" }, submitter.textContent);
  const no = element("button", { type: "button", class: "small" }, say("cancel"));
  const question = element("div", { class: "notice warn row", role: "alert" }, form.dataset.confirm, yes, no);
  for (const button of [yes, no]) {
    button.onclick = () => {
      question.remove();
      form.hidden = false;
      if (button === yes) submit(form, submitter);
      else submitter.focus();
    };
  }
  form.after(question);
  form.hidden = true;
  no.focus();
}

// What the person does

/** Ask the host for something, or else tell the person how to get it. */
async function askHost(method, params, otherwise) {
  const { isError } = await request(method, params).catch(() => ({ isError: true }));
  if (!isError) return;
  announce("outcome", "warn", otherwise);
  focusOn(document.querySelector("[data-outcome]"));
}

/** Where it was left, since a shopping list is nowhere but in its address. */
function openTab(path) {
  follow(earlier.findLast((page) => !page.is_answer && page.address.split("?")[0] === path)?.address ?? path);
}

function onLink(address) {
  if (address.startsWith("#")) focusOn(document.getElementById(address.slice(1)));
  else if (/^\/(?!\/)/.test(address)) follow(address);
  else askHost("ui/open-link", { url: address }, `${say("notOpened")} ${address}`);
}

// Without `allow-forms` a form is never submitted, but its button is still clicked, by Enter too.
addEventListener("click", (event) => {
  const target = event.target.closest("main a[href], main button");
  if (!target || (target.matches("button") && !target.dataset.ask && !(target.form && target.type === "submit"))) return;
  event.preventDefault();
  const { ask: text } = target.dataset;
  if (text) askHost("ui/message", { role: "user", content: [{ type: "text", text }] }, `${say("notAsked")} ${text}`);
  else if (target.matches(".tabs a:not([aria-current])")) openTab(target.getAttribute("href"));
  else if (target.matches("a")) onLink(target.getAttribute("href"));
  else if (isBusy() || !(target.formNoValidate || target.form.reportValidity())) return;
  else (target.form.dataset.confirm ? askToConfirm : submit)(target.form, target);
});
addEventListener("submit", (event) => event.preventDefault());
addEventListener("input", ({ target }) => {
  current.isTypedIn ||= target.form?.getAttribute("method") === "post";
  drawToolbar();
});
addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) submit(target.form);
  if (!target.matches("[data-tick]")) return;
  ticks[target.checked ? "add" : "delete"](target.dataset.tick);
  report();
});

backButton.onclick = goBack;
reloadButton.onclick = () => (current ? follow(current.address, { replacing: true }) : open(opening));
resizeButton.onclick = async () => {
  const wanted = host.displayMode === "fullscreen" ? "inline" : "fullscreen";
  const { mode } = await request("ui/request-display-mode", { mode: wanted }).catch(() => ({}));
  if (mode) adopt({ displayMode: mode });
};
addEventListener("hostchange", ({ detail }) => {
  drawToolbar();
  const isAffected = detail.locale && current && !current.is_answer && !current.isTypedIn;
  if (isAffected) follow(current.address, { replacing: true, quietly: true });
});

// Opening. Hosts strip or replay the opening tool's result, so only its input is used.

let opening = {};
let patience;

function open(input) {
  clearTimeout(patience);
  if (earlier.length || current?.isTypedIn) return;
  [opening, current] = [input, undefined];
  const { address, ticks: kept } = host.viewState ?? {};
  ticks = new Set(kept);
  go(callTool(setup.read, address ? { address } : { view: input.view, arguments: input.arguments }), { quietly: true });
}

function waitForInput() {
  clearTimeout(patience);
  if (!lastTurn) patience = setTimeout(open, MILLISECONDS_FOR_THE_INPUT, {});
}

listeners["ui/notifications/tool-input"] = (params) => open(params.arguments ?? {});
listeners["ui/notifications/tool-input-partial"] = waitForInput;

abilities = await greet();
if (!current) document.querySelector("main").append(element("p", { class: "muted", role: "status", "data-loading": "" }, say("loading")));
waitForInput();
