// Keeps the inbox current. A question that stays is left alone, with whatever is being typed into it.

import { call, checkSignIn, fragment } from "/static/gateway.js";
import { isSending, retire, watchUnsent } from "/static/ping/unsent.js";

const LONGEST_PAUSE = 15_000;
const questions = document.getElementById("questions");
const offline = document.getElementById("offline");

const openIds = () => questions.dataset.ids.split(" ").filter(Boolean);

function show(fresh) {
  const wanted = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...questions.children]) if (!(child.id && wanted.has(child.id)) && !isSending(child)) retire(child);
  for (const child of [...fresh.children]) if (!child.id || !document.getElementById(child.id)) questions.append(child);
  questions.dataset.ids = fresh.dataset.ids;
}

function pause(milliseconds, signal) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    signal.addEventListener("abort", resolve);
  });
}

let round = new AbortController();
// A phone that slept holds a dead connection without knowing it, and a person who comes back may have signed in.
document.addEventListener("visibilitychange", () => document.hidden || round.abort());
addEventListener("online", () => round.abort());
watchUnsent(openIds());

for (let failures = 0; ; ) {
  round = new AbortController();
  try {
    // Whoever signed in meanwhile may be someone else.
    if (failures) await checkSignIn();
    show((await fragment("/ping/questions")).firstElementChild);
    offline.hidden = true;
    await call("ping", "inbox", { known: openIds() }, { signal: round.signal });
    failures = 0;
  } catch (error) {
    if (round.signal.aborted) continue;
    offline.hidden = error.code === "SIGNED_OUT";
    await pause(Math.min(500 * 2 ** failures++, LONGEST_PAUSE), round.signal);
  }
}
