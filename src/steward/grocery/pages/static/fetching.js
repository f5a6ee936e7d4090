// Fetching a store's catalogue, with its progress.

import { call } from "/static/gateway.js";

const panel = document.querySelector("#fetching");
const [bar, status] = [panel.querySelector("progress"), panel.querySelector("[role=status]")];
const failure = document.querySelector("#fetch-failed");
const forms = document.querySelectorAll('form[method="post"][action="/grocery/stores"]');

function onProgress({ done, total }) {
  if (!total) return;
  Object.assign(bar, { max: total, value: done });
  status.textContent = `${done.toLocaleString("en")} of ${total.toLocaleString("en")} products`;
}

function showBusy(busy) {
  panel.hidden = !busy;
  for (const form of forms) form.querySelector("button").disabled = busy;
}

/** Whether the catalogue came. */
async function fetchStore(operation, args) {
  failure.hidden = true;
  bar.removeAttribute("value");
  status.textContent = "Asking Wegmans…";
  showBusy(true);
  panel.scrollIntoView({ block: "nearest" });
  try {
    let store = await call("grocery", operation, args, { onProgress });
    while (store.status === "loading") {
      store = await call("grocery", "follow_store", { storeNumber: store.storeNumber }, { onProgress });
    }
    return true;
  } catch (error) {
    Object.assign(failure, { textContent: error.message, hidden: error.code === "SIGNED_OUT" });
    return false;
  } finally {
    showBusy(false);
  }
}

for (const form of forms) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { storeNumber, forceRefresh } = Object.fromEntries(new FormData(form));
    if (await fetchStore("setStore", { storeNumber, forceRefresh: !!forceRefresh })) location.assign("/grocery");
  });
}

const storeNumber = panel.dataset.follow;
if (storeNumber) fetchStore("follow_store", { storeNumber }).then((came) => came && location.reload());
