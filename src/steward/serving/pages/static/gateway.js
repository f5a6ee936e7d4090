// Talking to the server: operations through the gateway, and pieces of page that it has drawn.

import { announce, element, meta, parsed, withdraw, words } from "/static/dom.js";

/** Besides the server's codes, there are `OFFLINE` and `SIGNED_OUT`. The shell has shown the second already. */
export class StewardError extends Error {
  constructor({ code, message, field = null, faults = [{ field, message }] }) {
    super(message);
    Object.assign(this, { code, field, faults });
  }
}

const offline = () => new StewardError({ code: "OFFLINE", message: words.offline });

function signedOut() {
  if (!document.querySelector("[data-signed-out]")) {
    const back = new URLSearchParams({ next: location.pathname + location.search });
    announce("signed-out", "warn", words.signedOut, element("a", { href: `/sign-in?${back}` }, words.signIn));
  }
  return new StewardError({ code: "SIGNED_OUT", message: words.signedOut });
}

function identifying() {
  return { "Steward-Via": "page", "Steward-Language": document.documentElement.lang, "X-CSRF-Token": meta("csrf").content };
}

/** What is not our own refusal comes from a proxy, whose server is away. */
function refusal(status, envelope) {
  if (status === 401) return signedOut();
  return envelope?.error?.code ? new StewardError(envelope.error) : offline();
}

/** Check that the server is there and knows this page's user, and take over a newer sign-in of theirs. */
export async function checkSignIn() {
  const { csrf, user } = await (await attempt("/csrf")).json();
  if (user !== meta("user").content) throw signedOut();
  meta("csrf").content = csrf;
}

/** A request whose token is from an earlier sign-in never ran, so it is safe to send again. */
async function withFreshToken(send) {
  try {
    return await send();
  } catch (error) {
    if (error.field !== "csrf") throw error;
    await checkSignIn();
    return send();
  }
}

async function attempt(url, options = {}) {
  const response = await fetch(url, { ...options, headers: { ...identifying(), ...options.headers } }).catch((error) => {
    throw options.signal?.aborted ? error : offline();
  });
  if (response.ok) withdraw("signed-out");
  // A page of ours shows its own refusal.
  if (response.ok || response.headers.has("Steward-Page")) return response;
  throw refusal(response.status, await response.json().catch(() => null));
}

/** As `fetch`, but each failure is a `StewardError`. */
export const request = (url, options) => withFreshToken(() => attempt(url, options));

export async function textOf(response) {
  return response.text().catch(() => Promise.reject(offline()));
}

export async function fragment(url) {
  return parsed(await textOf(await request(url)));
}

/** `onProgress({done, total, message})` and `onText(piece)` are called while it runs. */
export async function call(app, tool, args = {}, { onProgress, onText, signal } = {}) {
  const body = JSON.stringify({ tool, args });
  const response = await request(`/api/${app}`, { method: "POST", headers: { Accept: "text/event-stream" }, body, signal });
  let envelope;
  try {
    for await (const [kind, data] of events(response)) {
      if (kind === "progress") onProgress?.(data);
      else if (kind === "text") onText?.(data.text);
      else envelope = data;
    }
  } catch (error) {
    if (signal?.aborted) throw error;
  }
  if (envelope?.success) return envelope.data;
  throw refusal(response.status, envelope);
}

/** Send a file to an operation. `onSent(share)` follows the upload, which `fetch` cannot. */
export function upload(app, tool, file, args = {}, onSent) {
  return withFreshToken(async () => {
    const sending = new XMLHttpRequest();
    sending.open("PUT", `/api/${app}/${tool}?${new URLSearchParams({ name: file.name, args: JSON.stringify(args) })}`);
    for (const header of Object.entries(identifying())) sending.setRequestHeader(...header);
    sending.responseType = "json";
    sending.upload.onprogress = (event) => onSent?.(event.loaded / (event.total || 1));
    await new Promise((resolve) => {
      sending.onloadend = resolve;
      sending.send(file);
    });
    if (sending.response?.success) return sending.response.data;
    throw refusal(sending.status, sending.response);
  });
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [rest, kind] = ["", ""];
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      if (line.startsWith("event: ")) kind = line.slice(7).trim();
      else if (line.startsWith("data: ")) yield [kind, JSON.parse(line.slice(6))];
    }
  }
}
