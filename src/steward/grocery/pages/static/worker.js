// The list's service worker. Where the shop has no signal, it answers with the copy that list.js keeps.

const COPY = "grocery list";
const PATIENCE_MILLISECONDS = 4000;

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (pathname === "/grocery/list" ? event.request.mode === "navigate" : /\.(js|css)$/.test(pathname)) {
    event.respondWith(answer(event.request));
  }
});

async function answer(request) {
  const copy = await caches.match(request, { cacheName: COPY, ignoreSearch: !new URL(request.url).search, ignoreVary: true });
  if (!copy) return fetch(request);
  const slow = new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS, copy));
  return Promise.race([fetch(request).catch(() => copy), slow]);
}
