// Making elements, and telling the reader how things went.

/** The shell's own words, in the reader's language. */
export const words = JSON.parse(document.getElementById("words").textContent);

export const meta = (name) => document.querySelector(`meta[name="${name}"]`);

/** An element. Children that are strings become text, never markup. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** What the server has drawn, as nodes. */
export function parsed(html) {
  const holder = element("template");
  holder.innerHTML = html;
  showLocalTimes(holder.content);
  return holder.content;
}

export function showLocalTimes(root) {
  const language = document.documentElement.lang;
  const locale = navigator.language.startsWith(language) ? navigator.language : language;
  for (const time of root.querySelectorAll("time[data-local]")) {
    const [moment, now] = [new Date(time.dateTime), new Date()];
    const day = moment.toDateString() === now.toDateString() ? {} : { day: "numeric", month: "short" };
    const rest = moment.getFullYear() === now.getFullYear() ? { hour: "numeric", minute: "2-digit" } : { year: "numeric" };
    time.textContent = moment.toLocaleString(locale, { ...day, ...rest });
  }
}

/** A notice that stays in sight, in the place of the last one of its `kind`. */
export function announce(kind, tone, text, ...actions) {
  withdraw(kind);
  const attributes = { class: `notice ${tone} spread pinned`, role: tone === "bad" ? "alert" : "status", [`data-${kind}`]: "" };
  const notice = element("div", attributes, element("span", {}, text), ...actions);
  const main = document.querySelector("main");
  main.insertBefore(notice, main.querySelector(":scope > :not(.tabs)"));
}

export function withdraw(kind) {
  for (const notice of document.querySelectorAll(`.notice[data-${kind}]`)) notice.remove();
}

export function reveal(control) {
  for (let fold = control; (fold = fold.parentElement?.closest("details")); ) fold.open = true;
}

/** Say why a form was refused, each fault after its field's label, and mark those fields. */
export function showFaults(form, faults) {
  for (const control of form.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
  const said = faults.map((fault) => {
    const control = [...form.elements].find(({ name, type }) => name === fault.field && type !== "hidden");
    if (!control) return fault.message;
    control.ariaInvalid = "true";
    reveal(control);
    const label = control.closest(".field")?.firstElementChild.textContent ?? control.ariaLabel;
    return label ? `${label.replace(/[^?:]$/, "$&:")} ${fault.message}` : fault.message;
  });
  announce("outcome", "bad", [...new Set(said)].join(" "));
  form.querySelector("[aria-invalid]")?.focus();
}

export function renewRequestId(form) {
  if (form.elements.request_id) form.elements.request_id.value = crypto.getRandomValues(new Uint32Array(3)).join("-");
}
