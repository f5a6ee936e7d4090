// A host made of the official AppBridge, which grants its frame scripts and nothing else.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

window.heard = { context: "", messages: [], state: undefined };
window.mount = async (html, input, hostContext) => {
  const frame = document.querySelector("iframe");
  const abilities = { serverTools: {}, openLinks: {}, updateModelContext: { text: {} }, message: { text: {} }, viewState: { maxBytes: 65_536 } };
  const bridge = (window.bridge = new AppBridge(null, { name: "bridge", version: "1" }, abilities, { hostContext }));
  bridge.oncalltool = (params) => callTool(params.name, params.arguments);
  bridge.oninitialized = () => input && bridge.sendToolInput({ arguments: input });
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.onrequestdisplaymode = async ({ mode }) => ({ mode });
  bridge.onupdatemodelcontext = async ({ content }) => ((heard.context = content[0].text), {});
  bridge.onmessage = async ({ content }) => (heard.messages.push(content[0].text), {});
  bridge.onsetviewstate = async ({ state }) => ((heard.state = state), {});
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`);
};
