// "Notify this browser", following a test, and the browser's time zone for quiet hours.

import { call, fragment } from "/static/gateway.js";
import { pause } from "/static/ping/live.js";

function suggestTimeZone() {
  document.querySelector('[name="time_zone"]').value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}

async function subscribe() {
  if (!("PushManager" in window)) throw new Error("This browser takes no notifications from here. Use ntfy instead.");
  // Safari asks only while the tap is fresh, so this comes first.
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("Notifications are blocked. Allow them in the browser's settings for this site.");
  }
  await navigator.serviceWorker.register("/static/ping/worker.js", { scope: "/" });
  const { pushManager } = await navigator.serviceWorker.ready;
  const { public_key } = await call("ping", "push_key");
  // One that was made for another user's key would be refused.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: public_key });
  const { endpoint, keys } = subscription.toJSON();
  await call("ping", "add_browser", { endpoint, keys, name: navigator.userAgentData?.platform || navigator.platform });
  location.assign("/ping/devices");
}

async function followTest(id) {
  while (document.querySelector("#test[data-open]")) {
    await pause(1_000);
    const fresh = (await fragment(`/ping/devices/tests/${id}`).catch(() => null))?.firstElementChild;
    const shown = document.getElementById("test");
    if (fresh && !fresh.isEqualNode(shown)) shown?.replaceWith(fresh);
  }
}

// The page with the QR code takes the place of this one, so nothing here holds on to an element.
addEventListener("click", async ({ target }) => {
  if (target.id !== "subscribe") return;
  await subscribe().catch(({ code, message }) => {
    Object.assign(document.getElementById("subscribe-problem"), { textContent: message, hidden: code === "SIGNED_OUT" });
  });
});
new MutationObserver(suggestTimeZone).observe(document.querySelector("main").parentElement, { childList: true });
suggestTimeZone();
followTest(new URLSearchParams(location.search).get("test"));
