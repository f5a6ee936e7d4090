// Keeping a page current, through lost connections and sign-ins.

import { checkSignIn } from "/static/gateway.js";

const LONGEST_PAUSE = 15_000;

export function pause(milliseconds, signal) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    signal?.addEventListener("abort", resolve);
  });
}

/** For ever: `draw()`, and then `changed(signal)`, which resolves when it is time to draw again. */
export async function keepCurrent(draw, changed) {
  const offline = document.getElementById("offline");
  let round = new AbortController();
  // A phone that slept holds a dead connection without knowing it, and a person who comes back may have signed in.
  document.addEventListener("visibilitychange", () => document.hidden || round.abort());
  addEventListener("online", () => round.abort());

  for (let failures = 0; ; ) {
    round = new AbortController();
    try {
      // Whoever signed in meanwhile may be someone else.
      if (failures) await checkSignIn();
      await draw();
      offline.hidden = true;
      await changed(round.signal);
      failures = 0;
    } catch (error) {
      if (round.signal.aborted) continue;
      offline.hidden = error.code === "SIGNED_OUT";
      await pause(Math.min(500 * 2 ** failures++, LONGEST_PAUSE), round.signal);
    }
  }
}
