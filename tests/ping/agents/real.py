"""The real Claude Code and Codex, at a terminal, with the test as their model.

Each has an empty environment and home, and a network that holds nothing but that model.
"""

import itertools
import json
import os
import platform
import queue
import re
import secrets
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import anyio
import pytest

from steward.core.tasks import background_tasks
from tests.ping.agents import jail
from tests.support import needs
from tests.support.loopback import Reply, serving

JAIL = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
MODEL_URL = f"http://127.0.0.1:{jail.PORT}"
KEY = "not-a-key-and-only-for-the-tests"


def installed(pattern):
    if not shutil.which("unshare") or subprocess.run([*JAIL, "true"], check=False).returncode:
        pytest.skip("A coding agent runs only where Linux gives it a network of its own.")
    processor = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    found = (needs.TOOLS / "assistants" / "node_modules").glob(pattern.format(f"linux-{processor}"))
    return next(found, None) or needs.missing("The coding agents", "scripts/install-tools assistants")


class Agent:
    def __init__(self, folder):
        self.home, self.project = folder / "their home", folder / "shop"
        self.home.mkdir()
        self.project.mkdir()
        self._requests, self._replies = queue.Queue(), queue.Queue()
        self._screen = b""

    async def hears(self):
        """What is new in its next request to the model."""
        while self._requests.empty():
            await anyio.sleep(0.02)
        return self._requests.get()

    async def shows(self, text):
        while text.replace(" ", "") not in self.screen:
            await anyio.sleep(0.02)

    async def presses(self, *keys, until):
        """Again and again, since a dialog that has just opened takes no keys. Returns what was awaited."""

        async def press():
            for key in itertools.cycle(keys):
                self.types(key)
                await anyio.sleep(0.7)

        async with background_tasks() as tasks:
            tasks.start_soon(press)
            return await until

    async def exits(self):
        while self.process.poll() is None:
            await anyio.sleep(0.02)

    def types(self, keys):
        with suppress(OSError):
            os.write(self._keyboard, keys.encode())

    @property
    def screen(self):
        """All that it has drawn, without spaces, which it often makes by moving the cursor."""
        return re.sub(r"\x1b\[[0-9;?<>=]*[a-zA-Z]|\s", "", self._screen.decode(errors="replace"))

    @contextmanager
    def _running(self, command, variables):
        import termios

        self._keyboard, terminal = os.openpty()
        termios.tcsetwinsize(terminal, (50, 160))
        ours, theirs = socket.socketpair()
        bare = {
            "HOME": str(self.home),
            "PATH": "/usr/bin:/bin",
            "TERM": "xterm",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
        }
        self.process = subprocess.Popen(
            [*JAIL, sys.executable, "-I", jail.__file__, str(theirs.fileno()), *command],
            env=bare | variables,
            cwd=self.project,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), terminal),
        )
        os.close(terminal)
        theirs.close()
        (drawing := threading.Thread(target=self._draw)).start()
        with ours, serving(self._model, listener=socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0])):
            try:
                yield self
            finally:
                self.process.kill()
                self.process.wait()
                self._replies.put(None)
                drawing.join()
                os.close(self._keyboard)
                print(self.screen[-3000:])

    def _draw(self):
        with suppress(OSError):
            while drawn := os.read(self._keyboard, 65536):
                self._screen += drawn

    def _takes_turn(self, news):
        self._requests.put(news)
        return self._replies.get()


def streamed(*events):
    text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Reply(text, headers={"Content-Type": "text/event-stream"})


class ClaudeCode(Agent):
    def running(self, *flags, **inherited):
        known = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        (self.home / ".claude.json").write_text(json.dumps(known))
        variables = {
            "ANTHROPIC_BASE_URL": MODEL_URL,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",
        }
        return self._running(
            [installed("@anthropic-ai/claude-code-{}/claude"), *flags], variables | inherited
        )

    def calls(self, tool, **arguments):
        block = {"type": "tool_use", "id": f"toolu_{secrets.token_hex(8)}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        self._replies.put(self._message(block, delta, "tool_use"))

    def says(self, text):
        self._replies.put(self._text(text))

    def fails(self, reason):
        error = {"type": "rate_limit_error", "message": reason}
        self._replies.put(Reply({"type": "error", "error": error}, 429))

    def _model(self, request):
        asked = request.json() if request.body else {}
        if not asked.get("tools"):
            return self._text("A side job.")
        messages = asked["messages"]
        said = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
        return self._takes_turn(json.dumps(messages[said[-1] + 1 if said else 0 :], ensure_ascii=False))

    def _text(self, text):
        return self._message({"type": "text", "text": ""}, {"type": "text_delta", "text": text}, "end_turn")

    def _message(self, block, delta, stop_reason):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": f"msg_{secrets.token_hex(8)}",
            "type": "message",
            "role": "assistant",
            "model": "script",
        }
        return streamed(
            {"type": "message_start", "message": message | {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        )


class Codex(Agent):
    def running(self, *flags):
        (self.home / ".codex" / "config.toml").write_text(
            f"""
            model = "script"
            model_provider = "test"
            approval_policy = "on-request"
            sandbox_mode = "read-only"
            check_for_update_on_startup = false
            model_providers.test = {{name = "Test", base_url = "{MODEL_URL}/v1", wire_api = "responses"}}
            projects."{self.project}".trust_level = "trusted"
            """
        )
        return self._running([installed("@openai/codex-{}/vendor/*/*/codex"), *flags], {})

    def calls(self, tool, **arguments):
        call = {"type": "function_call", "call_id": secrets.token_hex(8), "name": tool}
        self._replies.put(self._response(call | {"arguments": json.dumps(arguments)}))

    def says(self, text):
        self._replies.put(self._text(text))

    def _model(self, request):
        asked = request.json() if request.body else {}
        return (
            self._takes_turn(json.dumps(asked["input"][-3:]))
            if asked.get("tools")
            else self._text("A side job.")
        )

    def _text(self, text):
        return self._response(
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        )

    def _response(self, item):
        response = {"id": f"resp_{secrets.token_hex(8)}"}
        return streamed(
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        )
