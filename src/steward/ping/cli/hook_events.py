"""What each of a coding agent's events leads to."""

import json
import os
import secrets
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
import click

from steward.core.errors import StewardError
from steward.core.tasks import background_tasks, until_terminated
from steward.core.text import clip, storable
from steward.ping import prompts, workplace
from steward.ping.cli.questions import answer_or_withdraw, patiently
from steward.ping.marks import SECONDS_BETWEEN_HEARTBEATS, Marks, digest
from steward.serving.terminal import Json, Terminal, note

STOP_HERE = "Stop here"
# The ping outlives the wait a little, so that it ends as withdrawn and a late tap is told so.
SECONDS_OF_GRACE = 60
SECONDS_BETWEEN_LOOKS = 5
WAKE_THE_AGENT = 2
STOP_BLOCKS_OBEYED = 8
# A server or a watcher may run for ever. After any other task, the agent goes on by itself.
_ENDLESS_TASKS = ("shell", "monitor")


class Hook:
    """One event. Entering it marks the prompt that it may raise, before the slow start of the app."""

    def __init__(self, event: Json, client: str, wait: float, marks: Marks) -> None:
        self._event, self._name = event, event["hook_event_name"]
        self._wait, self._marks = wait, marks
        self._is_claude = client == "claude-code"
        self._parent = os.getppid()
        self._turn = event.get("prompt_id")
        session_id = storable(event["session_id"])
        # Codex's ids begin with the time, which its sessions share.
        name = f"claude-{session_id[:4]}" if self._is_claude else f"codex-{session_id[-4:]}"
        place = workplace.place(Path(event.get("cwd") or "."))
        self._session: Json = {"asker": digest(event["session_id"]), "agent": name, **place}
        self._subject = digest(prompts.identity(event) if self._name == "PermissionRequest" else self._name)
        self._exits = ExitStack()

    def __enter__(self) -> "Hook":
        if self._name == "PermissionRequest":
            self._mark = self._exits.enter_context(self._marks.prompt(self._subject, self._turn or ""))
        return self

    def __exit__(self, *failure: object) -> None:
        self._exits.close()

    async def handle(self, terminal: Terminal, settled: list[str]) -> None:
        self._terminal = terminal
        async with until_terminated():
            for subject in settled:
                await self._withdraw(subject)
            return await self._dispatch()
        # Esc at the keyboard terminates the hook and ends the turn, with no other event.
        if self._name == "PermissionRequest" and not self._event.get("agent_id"):
            await self._check_in("idle")
        return None

    async def _dispatch(self) -> None:
        match self._name:
            case "PermissionRequest":
                await self._permission()
            case "Stop":
                await self._stop()
            case "StopFailure":
                await self._failure()
            case "Notification":
                await self._notification()
            case "SessionStart":
                await self._check_in(None, begins="session")
            case "SessionEnd":
                await self._end()
            case "UserPromptSubmit":
                await self._check_in("working", begins="turn")
            case _:
                await self._tool_ran()

    async def wake(self, terminal: Terminal) -> int | None:
        """Stay with the session until a message must wake it, or a later hook takes over."""
        if not self._has_keyboard:
            return None
        self._terminal = terminal
        waker = {"asker": self._session["asker"], "waker": secrets.token_hex(8)}
        await patiently(terminal, "become_waker", **self._session | waker, timeout_seconds=self._wait)
        async with until_terminated(), self._heartbeats():
            with anyio.move_on_after(self._wait):
                return await self._until_told(waker)
        return None

    async def _until_told(self, waker: Json) -> int | None:
        while not self._is_orphaned:
            mail = await patiently(
                self._terminal, "wait_for_messages", **waker, timeout_seconds=6 * SECONDS_BETWEEN_LOOKS
            )
            if mail["released"]:
                return None
            if mail["messages"] and not self._is_orphaned:
                note(_relayed(mail["messages"]))
                return WAKE_THE_AGENT
            if mail["more_waiting"]:
                # If a server took the message, nothing else on this computer knows of it.
                self._marks.ask_for_check_in()
                await anyio.sleep(SECONDS_BETWEEN_LOOKS)
        await self._end()
        await self._notify("Has ended", "It was killed, or it crashed.")
        return None

    @asynccontextmanager
    async def _heartbeats(self) -> AsyncIterator[None]:
        async def beat(goes_on: bool) -> None:
            with suppress(StewardError):
                await self._terminal.call("heartbeat", asker=self._session["asker"], goes_on=goes_on)

        async def keep_beating() -> None:
            while True:
                await beat(True)
                await anyio.sleep(SECONDS_BETWEEN_HEARTBEATS)

        try:
            async with background_tasks() as tasks:
                tasks.start_soon(keep_beating)
                yield
        finally:
            with anyio.move_on_after(SECONDS_BETWEEN_LOOKS, shield=True):
                await beat(False)

    @property
    def _has_keyboard(self) -> bool:
        """Whether a hook can wait unnoticed. Codex and `claude -p` stand still until it ends."""
        return self._is_claude and os.environ.get("CLAUDE_CODE_ENTRYPOINT", "cli") == "cli"

    @property
    def _is_orphaned(self) -> bool:
        return os.getppid() != self._parent

    async def _permission(self) -> None:
        prompt, deadline = (
            prompts.prompt_for(self._event, _overwritten(self._event)),
            anyio.current_time() + self._wait,
        )
        await self._check_in("waiting")
        while self._mark.exists():
            try:
                state = await self._ask(prompt, max(0, deadline - anyio.current_time()))
            except StewardError as error:
                if error.code != "VALIDATION_ERROR":
                    raise
                await self._notify("Waiting at the keyboard", "It asks something that cannot be shown here.")
                return
            if state and (decision := prompts.decision(self._event, prompt, state)):
                await self._go_on()
                _print({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})
                return
            if state and self._wait and anyio.current_time() >= deadline:
                await self._notify(
                    "Waiting at the keyboard", "Its request can no longer be answered from here."
                )
                return
            # A prompt that `back` withdrew is sent again at the next `away`.
            if (state and state["status"] != "cancelled") or not await self._person_leaves(deadline):
                return

    async def _person_leaves(self, deadline: float) -> bool:
        """Wait beside the prompt at the keyboard. A subagent's may show there only once its hook ends."""
        if not self._has_keyboard or self._event.get("agent_id"):
            return False
        while self._mark.exists() and not self._is_orphaned and (rest := deadline - anyio.current_time()) > 0:
            seconds = min(rest, SECONDS_BETWEEN_LOOKS)
            if (await patiently(self._terminal, "wait_until_away", timeout_seconds=seconds))["away"]:
                return True
        return False

    async def _stop(self) -> None:
        in_a_row = self._marks.stops_in_a_row() if self._event.get("stop_hook_active") else 0
        cap = os.environ.get("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", "")
        is_obeyed = not self._is_claude or in_a_row < (int(cap) if cap.isdecimal() else STOP_BLOCKS_OBEYED)
        reason = await self._reason_to_go_on(is_obeyed)
        self._marks.count_stops(in_a_row + 1)
        if reason:
            await self._go_on()
            _print({"decision": "block", "reason": reason})

    async def _reason_to_go_on(self, is_obeyed: bool) -> str | None:
        tasks = self._event.get("background_tasks") or []
        has_helpers = any(task.get("type") not in _ENDLESS_TASKS for task in tasks)
        is_paused = bool(self._event.get("session_crons"))
        if not has_helpers:
            self._marks.settle()
            await self._withdraw()
        detail = (
            "Its background work goes on."
            if has_helpers
            else "It has a run scheduled."
            if is_paused
            else None
        )
        if messages := await self._check_in("idle", detail=detail, take_messages=is_obeyed):
            return _relayed(messages)
        if has_helpers:
            return None
        message = self._event.get("last_assistant_message") or "The agent has ended its turn."
        message += "".join(f"\n\nStill running: {task.get('command') or task['type']}" for task in tasks)
        if is_paused:
            await self._notify(
                "Paused until its next scheduled run", message, kind="idle", subject=prompts.PAUSED
            )
            return None
        if not is_obeyed:
            advice = f"Claude Code takes no more replies in a row. Write to it: {self._session['agent']}: …"
            await self._notify("Finished", f"{message}\n\n{advice}", subject=prompts.HALTED)
            return None
        prompt = {
            "kind": "stop",
            "title": "Finished. Reply to go on",
            "message": message,
            "options": [STOP_HERE],
        }
        with self._marks.prompt(self._subject, "") as self._mark:
            state = await self._ask(prompt, self._wait)
        if state and state["status"] == "answered":
            return state["comment"] if state["response"] == STOP_HERE else prompts.said(state)
        messages = await self._check_in(None, take_messages=not self._is_orphaned)
        return _relayed(messages) if messages else None

    async def _failure(self) -> None:
        error = str(self._event.get("error") or "unknown").replace("_", " ")
        reasons = (self._event.get(name) for name in ("last_assistant_message", "error_details"))
        reason = "\n".join(dict.fromkeys(map(str, filter(None, reasons)))) or f"The error: {error}."
        # If the server is away, the notice is kept for it.
        with suppress(StewardError):
            await self._check_in("idle", detail=clip(storable(reason), 200))
        await self._notify(f"Stopped by an error ({error})", reason, subject=prompts.HALTED)

    async def _notification(self) -> None:
        is_idle = self._event.get("notification_type") == "idle_prompt"
        title = self._event.get("title") or "Claude Code"
        await self._notify(title, self._event["message"], kind="idle" if is_idle else "notice")
        if is_idle:
            await self._check_in("idle")

    async def _tool_ran(self) -> None:
        # What a subagent is told never reaches the agent that the person wrote to.
        can_relay = self._name != "PostToolBatch" and not self._event.get("agent_id")
        if messages := await self._check_in("working", take_messages=can_relay):
            _print(
                {"hookSpecificOutput": {"hookEventName": self._name, "additionalContext": _relayed(messages)}}
            )

    async def _end(self) -> None:
        await self._check_in("ended")
        self._marks.forget()
        await self._withdraw()

    async def _go_on(self) -> None:
        """Tidy up after an answer, which must reach the agent even if this fails."""
        with suppress(StewardError):
            await self._check_in("working")
            await self._withdraw(self._subject)

    async def _ask(self, prompt: Json, seconds: float) -> Json | None:
        """The ping as it ended, or None if the person is at their desk."""
        ping_id = await self._send(
            **prompt, subject=self._subject, expires_in_seconds=seconds + SECONDS_OF_GRACE
        )
        if ping_id is None:
            return None
        # It may have been settled at the keyboard while it was being sent.
        async with self._heartbeats():
            return await answer_or_withdraw(self._terminal, ping_id, seconds if self._mark.exists() else 0)

    async def _notify(
        self, title: str, message: str, kind: str = "notice", subject: str | None = None
    ) -> None:
        await self._send(kind=kind, title=title, message=message.strip() or title, subject=subject)

    async def _send(self, message: str, title: str = "", **more: Any) -> str | None:
        text = storable(message)
        if (excess := len(text) - prompts.MAX_REQUEST) > 0:
            text = f"{text[:-excess]}\n[Cut: {excess:,} more characters are not shown.]"
        title = clip(storable(title), 200)
        opened = await self._terminal.call(
            "ping_if_away", title=title or None, message=text, **self._session, **more
        )
        if opened.get("kept_locally"):
            note(opened["note"])
        ping_id: str | None = opened["notification_id"]
        return ping_id

    async def _check_in(self, state: str | None, **more: Any) -> list[str]:
        """Returns the messages that were taken."""
        self._marks.note_check_in()
        mail = await self._terminal.call("check_in", **self._session, state=state, turn=self._turn, **more)
        if mail["more_waiting"]:
            self._marks.ask_for_check_in()
        messages: list[str] = mail["messages"]
        return messages

    async def _withdraw(self, subject: str | None = None) -> None:
        await self._terminal.call("withdraw_prompts", asker=self._session["asker"], subject=subject)


def _overwritten(event: Json) -> str | None:
    """What a Write would replace."""
    if event["tool_name"] == "Write":
        with suppress(OSError, ValueError, KeyError):
            if (path := Path(event.get("cwd") or ".", event["tool_input"]["file_path"])).is_file():
                with path.open(encoding="utf-8", errors="replace") as file:
                    return file.read(prompts.MAX_REQUEST + 1)
    return None


def _relayed(messages: list[str]) -> str:
    return "\n\n".join(f"A message sent through Steward Ping: {message}" for message in messages)


def _print(output: Json) -> None:
    click.echo(json.dumps(output))
