// Keeps the agents current. Each card keeps its place, and its form is left alone.

import { fragment } from "/static/gateway.js";
import { keepCurrent, pause } from "/static/ping/live.js";

const agents = document.getElementById("agents");

async function draw() {
  for (const fresh of (await fragment("/ping/agents/cards")).querySelectorAll("article")) {
    const [shown, now] = [document.getElementById(fresh.id), fresh].map((card) => card?.querySelector("[data-live]"));
    if (!shown) agents.append(fresh);
    else if (!shown.isEqualNode(now)) shown.replaceWith(now);
    agents.querySelector(".empty")?.remove();
  }
}

keepCurrent(draw, (signal) => pause(document.hidden ? 60_000 : 3_000, signal));
