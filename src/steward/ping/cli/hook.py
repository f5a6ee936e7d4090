"""`steward ping hook`: a coding agent's events. On silence or error it prints nothing, and allows nothing."""

import json
import os
import sys
from pathlib import Path

import click

from steward.core.errors import StewardError
from steward.ping.marks import Marks, digest
from steward.serving.terminal import TERMINAL, Json, note, run_in_terminal

CLIENTS = ("claude-code", "codex")
MAX_INPUT_BYTES = 20_000_000
TOOL_RAN = ("PostToolUse", "PostToolUseFailure", "PostToolBatch")

_ALWAYS_HANDLED = (
    "PermissionRequest",
    "Stop",
    "StopFailure",
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
)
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
@click.option("--wake", is_flag=True, help="Only wait for a message, and wake the agent with it.")
@click.option("--client", type=click.Choice(CLIENTS), default=CLIENTS[0], help="Whose event it is.")
@click.option(
    "--home", type=click.Path(path_type=Path), help="As STEWARD_HOME, which only a shell could set."
)
def hook(wait: float, wake: bool, client: str, home: Path | None) -> None:
    """Handle a coding agent's hook event, given as JSON on stdin. `install-hooks` sets this up.

    Example: steward ping hook --wait 540 < event.json
    """
    if home:
        os.environ["STEWARD_HOME"] = str(home)
    try:
        event = json.loads(sys.stdin.buffer.read(MAX_INPUT_BYTES))
        marks = Marks(digest(event["session_id"]))
        settled = [] if wake else _settle(event, marks)
        if not (wake or settled or _concerns_us(event, marks)):
            return
        from steward.ping.cli.hook_events import Hook

        with Hook(event, client, wait, marks) as handler:
            code = run_in_terminal("ping", handler.wake if wake else lambda it: handler.handle(it, settled))
    # A failing hook must not get in the agent's way.
    except Exception as error:
        reason = TERMINAL.say(error.message) if isinstance(error, StewardError) else error
        note(f"steward ping hook did nothing: {reason}")
    else:
        if code:
            sys.exit(code)


def _settle(event: Json, marks: Marks) -> list[str]:
    """The subjects of the prompts that this event shows to have been settled at the keyboard."""
    name = event["hook_event_name"]
    if name in (*TOOL_RAN, "UserPromptSubmit") and not event.get("agent_id"):
        marks.count_stops(0)
    if name in TOOL_RAN and marks.has_prompts():
        from steward.ping.prompts import identity

        calls = event["tool_calls"] if name == "PostToolBatch" else [event]
        return [subject for call in calls for subject in marks.settle(digest(identity(call)))]
    # A wake raises this event too, and is no sign of a person.
    if name == "UserPromptSubmit" and not event.get("prompt", "").startswith("<task-notification>"):
        return marks.settle(sparing_turn=event.get("prompt_id"))
    return []


def _concerns_us(event: Json, marks: Marks) -> bool:
    """Most events end here, before anything heavy is imported."""
    name = event["hook_event_name"]
    if name in TOOL_RAN:
        return name != "PostToolBatch" and not event.get("agent_id") and marks.is_check_in_due()
    if name == "Notification":
        return event.get("notification_type") not in _UNANNOUNCED
    return name in _ALWAYS_HANDLED
