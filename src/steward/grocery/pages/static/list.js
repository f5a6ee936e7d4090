// The server draws the list from its address. This keeps that address and the ticks in the browser.

import { announce, element, meta } from "/static/dom.js";

const [LIST, TICKS] = ["list", "ticks"].map((what) => `grocery ${what} ${meta("user").content}`);
const COPY = "grocery list";

const drawn = document.querySelector("[data-list]")?.dataset.list;
const boxes = document.querySelectorAll("[data-tick]");
const addressOf = (list) => `/grocery/list?${list}`;
const ticks = () => new Set(JSON.parse(localStorage.getItem(TICKS)));
const keepTicks = (names) => localStorage.setItem(TICKS, JSON.stringify([...names]));

function showTicks() {
  const ticked = ticks();
  for (const box of boxes) box.checked = ticked.has(box.dataset.tick);
}

function onTick({ target }) {
  const ticked = ticks();
  ticked[target.checked ? "add" : "delete"](target.dataset.tick);
  keepTicks(ticked);
  showTicks();
}

/** What is added or swapped here must build on the newest list, wherever that was made. */
function followNewest() {
  const newest = localStorage.getItem(LIST);
  if (!newest || newest === drawn) return;
  const fields = [...new URLSearchParams(newest)];
  for (const form of document.querySelectorAll("#add, #swap")) {
    for (const old of form.querySelectorAll("[type=hidden]")) old.remove();
    form.prepend(...fields.map(([name, value]) => element("input", { type: "hidden", name, value })));
  }
  announce("newer", "warn", "The list has changed since this was drawn.", element("a", { href: addressOf(newest) }, "Show it"));
}

function keepList() {
  localStorage.setItem(LIST, drawn);
  // Next week's milk is not yet in the cart.
  keepTicks([...boxes].map((box) => box.dataset.tick).filter((name) => ticks().has(name)));
}

async function keepCopy() {
  if (!navigator.serviceWorker) return;
  await navigator.serviceWorker.register("/static/grocery/worker.js", { scope: "/grocery/list" });
  const files = performance.getEntriesByType("resource").map(({ name }) => name);
  const cache = await caches.open(COPY);
  await cache.addAll([addressOf(drawn), ...new Set(files.filter((name) => /\.(js|css)$/.test(name)))]);
  const current = new URL(addressOf(localStorage.getItem(LIST)), location).href;
  for (const { url } of await cache.keys()) if (url.includes("/grocery/list?") && url !== current) await cache.delete(url);
  document.body.dataset.keptOffline = "";
}

function forget(event) {
  if (!confirm("Start a new list? This one and its ticks are forgotten.")) return event.preventDefault();
  for (const key of [LIST, TICKS]) localStorage.removeItem(key);
  globalThis.caches?.delete(COPY);
}

function start() {
  const kept = localStorage.getItem(LIST);
  if (!drawn) return kept && !location.search && location.replace(addressOf(kept));
  // Going back to an earlier list, or reloading one, does not make it the newest.
  const isNew = !kept || performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (isNew) keepList();
  if (isNew || kept === drawn) addEventListener("load", () => keepCopy().catch(() => {}));
  history.replaceState(history.state, "", addressOf(drawn) + location.hash);
  for (const box of boxes) box.addEventListener("change", onTick);
  document.querySelector("[data-new-list]").addEventListener("click", forget);
  for (const event of ["pageshow", "storage"]) {
    addEventListener(event, showTicks);
    addEventListener(event, followNewest);
  }
}

start();
