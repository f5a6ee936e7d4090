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
