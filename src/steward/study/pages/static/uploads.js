// Files that are dropped or chosen go up one at a time, each with its progress.

import { upload, fragment } from "/static/gateway.js";
import { element } from "/static/dom.js";
import { forgetDraft } from "/static/drafts.js";

const LOOK_AGAIN_MILLISECONDS = 3000;
const BEING_READ = '[data-status="reading"]';
const TONES = { added: "good", replaced: "good", reading: "warn", refused: "bad" };

const form = document.querySelector("#upload");
const zone = form.querySelector(".drop");
const statuses = JSON.parse(form.dataset.statuses);
let sending = Promise.resolve();
let timer;

function take(files) {
  const options = { category: form.elements.category.value.trim(), encoding: form.elements.encoding.value || null };
  // An encoding is for these files. Left in place, it would garble the next ones.
  form.elements.encoding.value = "";
  for (const file of files) {
    const bar = element("progress", { value: 0, "aria-label": file.name });
    const badge = element("span", { class: "badge" }, statuses.sending);
    document.querySelector("#uploads").append(element("li", {}, element("div", {}, file.name, bar), badge));
    sending = sending.then(() => send(file, options, bar, badge));
  }
}

async function send(file, options, bar, badge) {
  const onSent = (share) => {
    bar.value = share;
    if (share < 1) return;
    bar.removeAttribute("value");
    badge.textContent = statuses.reading;
  };
  const { status, note } = await upload("study", "add_material", file, options, onSent).then(
    (added) => added.files[0],
    (error) => ({ status: "refused", note: error.message }),
  );
  if (status !== "refused") forgetDraft(form);
  const isUnread = status === "reading";
  bar.replaceWith(element("small", {}, isUnread ? "" : (note ?? "")));
  badge.parentElement.classList.toggle("unread", isUnread);
  badge.textContent = statuses[status];
  badge.className = `badge ${note && status !== "refused" ? "warn" : (TONES[status] ?? "")}`;
  await refresh();
}

async function refresh() {
  const unread = document.querySelectorAll("#uploads .unread");
  const page = await fragment(`/study/materials${location.search}`).catch(() => null);
  const list = document.querySelector("#materials");
  // Once the scans are read, the list says how each went.
  if (page && !page.querySelector(BEING_READ)) for (const row of unread) row.remove();
  // Not under the hands of someone who is typing a search.
  if (page && !list.contains(document.activeElement)) list.replaceWith(page.querySelector("#materials"));
  watchScans();
}

function watchScans() {
  clearTimeout(timer);
  if (document.querySelector(BEING_READ)) timer = setTimeout(refresh, LOOK_AGAIN_MILLISECONDS);
}

form.elements.files.addEventListener("change", ({ target }) => {
  take(target.files);
  target.value = "";
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  form.elements.files.click();
});

// The whole page takes a drop, since a near miss would open the file in its place.
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", kind === "dragover");
    if (kind === "drop") take(event.dataTransfer.files);
  });
}

watchScans();
