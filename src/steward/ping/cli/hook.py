"""`steward ping hook`: Claude Code's events. On silence or error it prints nothing, and so allows nothing."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from steward.core.errors import StewardError
from steward.core.text import clip, storable
from steward.ping import workplace
from steward.ping.cli.questions import answer_or_withdraw
from steward.serving.terminal import TERMINAL, Json, Terminal, note, run_in_terminal

ALLOW, DENY, STOP_HERE = "Allow", "Deny", "Stop here"
MAX_INPUT_BYTES = 20_000_000
MAX_MESSAGE = 7_000
# The ping outlives the wait a little, so that it ends as withdrawn and a late tap is told so.
SECONDS_OF_GRACE = 60

_TOOL_RAN = ("PostToolUse", "PostToolUseFailure")
_PERSON_IS_THERE = ("UserPromptSubmit", "SessionEnd")
# PermissionRequest buzzes for a permission_prompt, and the others need nobody.
_UNANNOUNCED = ("permission_prompt", "auth_success", "elicitation_complete", "elicitation_response")


@click.command()
@click.option(
    "--wait",
    type=click.FloatRange(0, 24 * 3600, clamp=True),
    default=540,
    show_default=True,
    help="Seconds to wait for an answer. Keep it below the hook's timeout.",
)
def hook(wait: float) -> None:
    """Handle a Claude Code hook event, given as JSON on stdin. `install-hooks` sets this up.

    Example: steward ping hook --wait 540 < event.json
    """
    try:
        event = json.loads(sys.stdin.buffer.read(MAX_INPUT_BYTES))
        if _concerns_us(event):
            run_in_terminal("ping", lambda terminal: _handle(terminal, event, wait))
    # A failing hook must not get in the agent's way.
    except Exception as error:
        reason = TERMINAL.say(error.message) if isinstance(error, StewardError) else error
        note(f"steward ping hook did nothing: {reason}")


def _concerns_us(event: Json) -> bool:
    """Most events end here, before anything heavy is imported."""
    name = event["hook_event_name"]
    if name in _TOOL_RAN + _PERSON_IS_THERE:
        return any(_marks_folder().glob(f"{_asker(event)}-*"))
    if name == "Notification":
        return event.get("notification_type") not in _UNANNOUNCED
    # With work in the background the agent has not finished, and that work's prompts are still live.
    return name == "PermissionRequest" or (name == "Stop" and not event.get("background_tasks"))


async def _handle(terminal: Terminal, event: Json, wait: float) -> None:
    name = event["hook_event_name"]
    if name == "PermissionRequest":
        await _permission(terminal, event, wait)
    elif name == "Notification":
        kind = "idle" if event.get("notification_type") == "idle_prompt" else "notice"
        await _send(terminal, event, kind, event.get("title") or "Claude Code", event["message"])
    else:
        subject = _subject(event) if name in _TOOL_RAN else None
        await terminal.call("withdraw_prompts", asker=_asker(event), subject=subject)
        if name == "Stop":
            await _stop(terminal, event, wait)


async def _permission(terminal: Terminal, event: Json, wait: float) -> None:
    details = dict(event.get("tool_input") or {})
    # The command or the file comes first, since a lock screen shows only the start.
    first = [details.pop(name) for name in ("command", "file_path", "url") if name in details]
    lines = [
        *map(str, first),
        *(f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in details.items()),
    ]
    title, message = f"Allow {event['tool_name']}?", "\n".join(lines)
    # Nobody can allow what they were not shown.
    options = [ALLOW, DENY] if len(message) <= MAX_MESSAGE else [DENY]
    if ALLOW not in options:
        message = f"This is too long to show whole, so it can be allowed only at the keyboard.\n{message}"
    state = await _ask(terminal, event, "permission", title, message, options, wait)
    if state is None or (state["response"].casefold() == ALLOW.casefold() and ALLOW not in options):
        return
    if state["response"] == ALLOW and not state["comment"]:
        decision = {"behavior": "allow"}
    else:
        # An allow cannot carry a condition to the agent, so an answer with one denies, and passes it on.
        decision = {"behavior": "deny", "message": f"From their phone, the person answered: {_said(state)}"}
    click.echo(
        json.dumps({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})
    )


async def _stop(terminal: Terminal, event: Json, wait: float) -> None:
    message = event.get("last_assistant_message") or "The agent has finished."
    state = await _ask(terminal, event, "stop", "Finished. Reply to go on", message, [STOP_HERE], wait)
    if state and (reason := state["comment"] if state["response"] == STOP_HERE else _said(state)):
        click.echo(json.dumps({"decision": "block", "reason": reason}))


async def _ask(
    terminal: Terminal, event: Json, kind: str, title: str, message: str, options: list[str], wait: float
) -> Json | None:
    """The answered ping, or None."""
    subject = _subject(event) if kind == "permission" else None
    with _marked_as_waiting(event):
        ping_id = await _send(
            terminal,
            event,
            kind,
            title,
            message,
            options=options,
            subject=subject,
            expires_in_seconds=wait + SECONDS_OF_GRACE,
        )
        state = await answer_or_withdraw(terminal, ping_id, wait) if ping_id else None
    return state if state and state["status"] == "answered" else None


async def _send(
    terminal: Terminal, event: Json, kind: str, title: str, message: str, **more: Any
) -> str | None:
    text = storable(message).strip() or title
    if len(text) > MAX_MESSAGE:
        text = f"{text[:MAX_MESSAGE]}\n[Cut: {len(text) - MAX_MESSAGE:,} more characters are not shown.]"
    more |= workplace.place(Path(event.get("cwd") or "."))
    opened = await terminal.call(
        "ping_if_away",
        kind=kind,
        title=clip(storable(title), 200),
        message=text,
        agent=f"claude-{storable(event['session_id'])[:4]}",
        asker=_asker(event),
        **more,
    )
    if opened.get("kept_locally"):
        note(opened["note"])
    ping_id: str | None = opened["notification_id"]
    return ping_id


def _said(state: Json) -> str:
    return ": ".join(filter(None, (state["response"], state["comment"])))


def _asker(event: Json) -> str:
    return _digest(event["session_id"])


def _subject(event: Json) -> str:
    """A PermissionRequest has no id for its tool call, so the call's own words stand for one."""
    return _digest([event["tool_name"], event.get("tool_input")])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


@contextmanager
def _marked_as_waiting(event: Json) -> Iterator[None]:
    """PostToolUse follows every tool call. Without this file, it need not open the database."""
    from steward.core.disk import private_folder

    mark = private_folder(_marks_folder()) / f"{_asker(event)}-{os.getpid()}"
    mark.touch()
    try:
        yield
    finally:
        mark.unlink(missing_ok=True)


def _marks_folder() -> Path:
    import platformdirs

    home = os.environ.get("STEWARD_HOME")
    return (
        Path(home).expanduser() if home else platformdirs.user_cache_path("steward", appauthor=False)
    ) / "hooks"
