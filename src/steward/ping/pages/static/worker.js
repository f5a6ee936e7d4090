// The service worker: it shows each push, and answers from the notification's buttons.

const ICON = "/static/icon-192.png";

addEventListener("install", () => skipWaiting());

addEventListener("push", (event) => {
  const { notification_id, title, body, actions, silent, url } = event.data.json();
  const options = { body, actions, silent, icon: ICON, tag: notification_id, data: { url } };
  event.waitUntil(registration.showNotification(title, { ...options, requireInteraction: actions.length > 0 }));
});

addEventListener("notificationclick", (event) => {
  const { notification, action } = event;
  notification.close();
  event.waitUntil(action ? answer(notification, action) : clients.openWindow(notification.data.url));
});

async function answer({ tag, data }, token) {
  let problem;
  try {
    const { csrf } = await (await fetch("/csrf")).json();
    const body = JSON.stringify({ tool: "tap", args: { token } });
    const headers = { "X-CSRF-Token": csrf, "Steward-Via": "page" };
    const reply = await fetch("/api/ping", { method: "POST", headers, body });
    problem = (await reply.json()).error?.message;
  } catch {
    problem = "Steward could not be reached, or you are signed out. Tap here to answer in the inbox.";
  }
  if (problem) await registration.showNotification("Your tap was not recorded", { body: problem, icon: ICON, tag, data });
}
