// Keeps the inbox current. A question that stays is left alone, with whatever is being typed into it.

import { call, fragment } from "/static/gateway.js";

const LONGEST_PAUSE = 15_000;
const questions = document.getElementById("questions");
const offline = document.getElementById("offline");

function show(fresh) {
  const wanted = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...questions.children]) if (!child.id || !wanted.has(child.id)) child.remove();
  for (const child of [...fresh.children]) if (!child.id || !document.getElementById(child.id)) questions.append(child);
  questions.dataset.ids = fresh.dataset.ids;
}

/** Over after that long, or sooner if the network comes back. */
function pause(milliseconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("online", resolve, { once: true });
  });
}

let watching = new AbortController();
// A phone that slept holds a dead connection without knowing it.
document.addEventListener("visibilitychange", () => document.hidden || watching.abort());

for (let failures = 0; ; ) {
  watching = new AbortController();
  try {
    show((await fragment("/ping/questions")).firstElementChild);
    offline.hidden = true;
    const known = questions.dataset.ids.split(" ").filter(Boolean);
    await call("ping", "inbox", { known }, { signal: watching.signal });
    failures = 0;
  } catch (error) {
    if (error.name === "AbortError") continue;
    offline.hidden = false;
    await pause(Math.min(500 * 2 ** failures++, LONGEST_PAUSE));
  }
}
