"""`steward ping install-hooks`: our entries in Claude Code's settings, and nothing else of that file."""

import json
import os
import shlex
import sys
from pathlib import Path

import click

from steward.core.errors import StewardError
from steward.serving.terminal import Json, json_option, show

WAIT_SECONDS = 3_480
_WAITING = {"timeout": WAIT_SECONDS + 120}
_IN_BACKGROUND = {"timeout": 60, "async": True}
_EVENTS = {
    "PermissionRequest": _WAITING,
    "Stop": _WAITING,
    "Notification": _IN_BACKGROUND,
    "PostToolUse": _IN_BACKGROUND,
    "PostToolUseFailure": _IN_BACKGROUND,
    "UserPromptSubmit": _IN_BACKGROUND,
    "SessionEnd": _IN_BACKGROUND,
}
_OURS = "steward ping hook"


@click.command("install-hooks")
@click.option(
    "--settings",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to change. By default, ~/.claude/settings.json.",
)
@click.option("--remove", is_flag=True, help="Take the hooks out again.")
@json_option
def install_hooks(path: Path | None, remove: bool, as_json: bool) -> None:
    """Let Claude Code reach your phone while you are away.

    Example: steward ping install-hooks
    """
    from steward.core.disk import read_json_or_toml, write_text

    path = path or Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"
    try:
        before = json.loads(read_json_or_toml(path).strip() or "{}")
        after = _with_hooks(before, None if remove else _command())
        if after != before:
            write_text(path, json.dumps(after, indent=2, ensure_ascii=False) + "\n", backup_suffix=".bak")
    except OSError as error:
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            f"Cannot change {path}: {error.strerror}.",
            "Check it, or name another with --settings.",
        ) from None
    except (ValueError, TypeError, AttributeError) as error:
        raise StewardError(
            "VALIDATION_ERROR",
            f"{path} is no valid settings file ({error}).",
            "It is unchanged; correct it first.",
        ) from None
    if after == before:
        said = f"{path} needs no change."
    elif remove:
        said = f"Removed the hooks from {path}."
    else:
        said = f"Added the hooks to {path}. They act after: steward ping away"
    show({"file": str(path), "changed": after != before}, as_json, said)


def _command() -> str:
    home = os.environ.get("STEWARD_HOME")
    variable = f"STEWARD_HOME={shlex.quote(str(Path(home).expanduser().absolute()))} " if home else ""
    # -P keeps a folder named `steward` in the agent's project from being run in our place.
    return f"{variable}{shlex.quote(Path(sys.executable).as_posix())} -P -m {_OURS} --wait {WAIT_SECONDS}"


def _with_hooks(settings: Json, command: str | None) -> Json:
    hooks = {**settings.get("hooks", {})}
    for event, options in _EVENTS.items():
        groups = hooks.get(event, [])
        ours = {"hooks": [{"type": "command", "command": command, **options}]}
        if command and ours in groups:
            continue
        hooks[event] = [rest for group in groups if (rest := _without_ours(group))] + (
            [ours] if command else []
        )
        if not hooks[event]:
            del hooks[event]
    return (
        settings | {"hooks": hooks}
        if hooks
        else {name: settings[name] for name in settings if name != "hooks"}
    )


def _without_ours(group: Json) -> Json | None:
    others = [hook for hook in group.get("hooks", []) if _OURS not in hook.get("command", "")]
    if others == group.get("hooks", []):
        return group
    return group | {"hooks": others} if others else None
