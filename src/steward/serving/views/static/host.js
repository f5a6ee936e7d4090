// The messages of MCP Apps, between this frame and the assistant's window. It follows dom.js, in one module.

const setup = JSON.parse(document.getElementById("setup").textContent);
const awaited = new Map();
let lastId = 0;

/** What the host has said of itself: its theme, language, display modes and so on. */
const host = {};
/** By method, what to do with the host's notifications. */
const listeners = { "ui/notifications/host-context-changed": adopt };

const HOSTS_STYLES = {
  "--paper": "--color-background-primary",
  "--surface": "--color-background-primary",
  "--ink": "--color-text-primary",
  "--muted": "--color-text-secondary",
  "--line": "--color-border-secondary",
  "--sans": "--font-sans",
  "--serif": "--font-sans",
  "--mono": "--font-mono",
};

const send = (message) => window.parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
const notify = (method, params = {}) => send({ method, params });

function request(method, params) {
  return new Promise((resolve, reject) => {
    awaited.set(++lastId, { resolve, reject });
    send({ id: lastId, method, params });
  });
}

// VS Code wraps this very function, to make its messages seem to come from the parent.
window.addEventListener("message", ({ source, data }) => {
  if (source !== window.parent || data?.jsonrpc !== "2.0") return;
  if (!data.method) {
    awaited.get(data.id)?.[data.error ? "reject" : "resolve"](data.error ?? data.result);
    awaited.delete(data.id);
  } else if (!("id" in data)) {
    listeners[data.method]?.(data.params ?? {});
  } else if (["ping", "ui/resource-teardown"].includes(data.method)) {
    send({ id: data.id, result: {} });
  } else {
    send({ id: data.id, error: { code: -32601, message: "Method not found" } });
  }
});

function adopt(context) {
  Object.assign(host, context);
  const { style } = document.documentElement;
  style.colorScheme = host.theme ?? "";
  for (const [ours, theirs] of Object.entries(HOSTS_STYLES)) style.setProperty(ours, host.styles?.variables?.[theirs] ?? "");
  // A view loads nothing from the network, so only the fonts that are here already are taken.
  const faces = host.styles?.css?.fonts?.match(/@font-face\s*{[^}]*}/g) ?? [];
  document.getElementById("fonts").textContent = faces.filter((face) => !/url\((?!["']?data:)/.test(face)).join("");
  const { top = 0, right = 0, bottom = 0, left = 0 } = host.safeAreaInsets ?? {};
  document.body.style.padding = `${top}px ${right}px ${bottom}px ${left}px`;
  dispatchEvent(new CustomEvent("hostchange", { detail: context }));
}

/** Returns what the host can do. */
async function greet() {
  const { hostCapabilities, hostContext } = await request("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo: { name: "steward", version: setup.version },
    appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
  });
  adopt(hostContext ?? {});
  notify("ui/notifications/initialized");
  const report = () => notify("ui/notifications/size-changed", { height: Math.ceil(document.body.getBoundingClientRect().height) });
  new ResizeObserver(report).observe(document.body);
  return hostCapabilities ?? {};
}
