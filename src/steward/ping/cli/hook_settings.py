"""`steward ping install-hooks`: our entries in a coding agent's settings, and nothing else of that file."""

import json
import os
import sys
from pathlib import Path

import click

from steward.core.errors import StewardError
from steward.ping.cli.hook import CLIENTS
from steward.serving.terminal import Json, json_option, show

WAIT_SECONDS, WAKE_SECONDS = 12 * 3600, 24 * 3600
OWN_TOOLS = "mcp__steward-ping"

_WAITING = {"timeout": WAIT_SECONDS + 120}
_BRIEF = {"timeout": 30}
_IN_BACKGROUND = {"timeout": 60, "async": True}
_WAKING = {"timeout": WAKE_SECONDS + 120, "asyncRewake": True}
_EVENTS: dict[str, dict[str, list[Json]]] = {
    "claude-code": {
        "PermissionRequest": [_WAITING],
        "Stop": [_WAITING, _WAKING],
        "StopFailure": [_IN_BACKGROUND, _WAKING],
        "Notification": [_IN_BACKGROUND],
        "PostToolUse": [_BRIEF],
        "PostToolUseFailure": [_BRIEF],
        "PostToolBatch": [_BRIEF],
        "UserPromptSubmit": [_IN_BACKGROUND],
        "SessionStart": [_WAKING],
        "SessionEnd": [_BRIEF],
    },
    # Codex skips a hook that is marked for the background.
    "codex": {
        "PermissionRequest": [_WAITING],
        "Stop": [_WAITING],
        "PostToolUse": [_BRIEF],
        "UserPromptSubmit": [_BRIEF],
        "SessionEnd": [{"timeout": 3}],
    },
}
_OURS = "steward ping hook"


@click.command("install-hooks")
@click.argument("client", type=click.Choice(CLIENTS), default=CLIENTS[0])
@click.option(
    "--settings",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to change. By default, ~/.claude/settings.json or ~/.codex/hooks.json.",
)
@click.option(
    "--allow-tools/--no-allow-tools",
    default=None,
    help="Whether Claude Code runs Ping's own tools without a prompt. At a terminal, you are asked.",
)
@click.option("--remove", is_flag=True, help="Take the hooks out again, and the rule for Ping's tools.")
@json_option
def install_hooks(
    client: str, path: Path | None, allow_tools: bool | None, remove: bool, as_json: bool
) -> None:
    """Let Claude Code or Codex reach your phone while you are away.

    Example: steward ping install-hooks
    """
    from steward.core.disk import folder_in, read_json_or_toml, write_text

    if is_codex := client == "codex":
        if allow_tools:
            raise click.UsageError("--allow-tools is for Claude Code.")
        path = path or folder_in("CODEX_HOME", ".codex") / "hooks.json"
    path = path or folder_in("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
    try:
        before = json.loads(read_json_or_toml(path).strip() or "{}")
        after = _with_hooks(before, client, remove)
        allowed = not (remove or is_codex) and (
            _offer(before, as_json) if allow_tools is None else allow_tools
        )
        after = _with_rule(after, allowed)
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
        rule = ", and the rule that let Ping's tools run without a prompt" if _has_rule(before) else ""
        said = f"Removed the hooks from {path}{rule}."
    else:
        said = f"Added the hooks to {path}. They buzz after: steward ping away"
    if not remove:
        said += f"\n{_advice(is_codex, allowed)}"
    show({"file": str(path), "changed": after != before, "tools_allowed": allowed}, as_json, said)


def _offer(settings: Json, as_json: bool) -> bool:
    if _has_rule(settings) or as_json or not sys.stdin.isatty():
        return _has_rule(settings)
    question = "Let Ping's own tools run without a prompt? They send you questions, with any file attached"
    return click.confirm(question, default=True, err=True)


def _advice(is_codex: bool, allowed: bool) -> str:
    if is_codex:
        return "Codex runs them once you have trusted them: type /hooks in it."
    if allowed:
        return f"Ping's own tools run without a prompt, by the rule {OWN_TOOLS}. --remove undoes that."
    return "Claude Code asks before each use of Ping's own tools. To let them run, add: --allow-tools"


def _entry(client: str, options: Json) -> Json:
    from steward.core.launching import shell_line

    # -P keeps a folder named `steward` in the agent's project from being run in our place.
    words = [sys.executable, "-P", "-m", *_OURS.split()]
    if home := os.environ.get("STEWARD_HOME"):
        words += ["--home", str(Path(home).expanduser().absolute())]
    words += ["--wake", "--wait", str(WAKE_SECONDS)] if options is _WAKING else ["--wait", str(WAIT_SECONDS)]
    if client == "codex":
        return {"type": "command", "command": shell_line([*words, "--client", client]), **options}
    # With `args`, Claude Code needs no shell.
    return {"type": "command", "command": words[0], "args": words[1:], **options}


def _with_hooks(settings: Json, client: str, remove: bool) -> Json:
    hooks = {**settings.get("hooks", {})}
    for event, kinds in _EVENTS[client].items():
        groups = hooks.get(event, [])
        ours = [] if remove else [{"hooks": [_entry(client, options) for options in kinds]}]
        if not (ours and ours[0] in groups):
            hooks = _with(hooks, event, [rest for group in groups if (rest := _without_ours(group))] + ours)
    return _with(settings, "hooks", hooks)


def _without_ours(group: Json) -> Json | None:
    hooks = group.get("hooks", [])
    others = [
        hook for hook in hooks if _OURS not in " ".join([hook.get("command", ""), *hook.get("args", [])])
    ]
    if others == hooks:
        return group
    return group | {"hooks": others} if others else None


def _has_rule(settings: Json) -> bool:
    return OWN_TOOLS in settings.get("permissions", {}).get("allow", [])


def _with_rule(settings: Json, allowed: bool) -> Json:
    if _has_rule(settings) == allowed:
        return settings
    permissions = settings.get("permissions", {})
    rules = [rule for rule in permissions.get("allow", []) if rule != OWN_TOOLS] + [OWN_TOOLS] * allowed
    return _with(settings, "permissions", _with(permissions, "allow", rules))


def _with(section: Json, name: str, value: object) -> Json:
    """An entry that has become empty is left out."""
    return section | {name: value} if value else {key: section[key] for key in section if key != name}
