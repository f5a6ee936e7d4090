"""A coding agent's request for permission: how the person is shown it, and what their answer decides."""

import difflib
import json
from typing import Any

Json = dict[str, Any]

ALLOW, DENY, ALWAYS = "Allow", "Deny", "Always allow"
APPROVE, ACCEPT_EDITS, SEND_BACK = "Approve", "Approve and accept edits", "Send back"
APPROVALS, REFUSALS = (ALLOW, ALWAYS, APPROVE, ACCEPT_EDITS), (DENY, SEND_BACK)
PLAN, QUESTIONS = "ExitPlanMode", "AskUserQuestion"
MAX_REQUEST = 200_000
HALTED, PAUSED = "halted", "paused"
"""Subjects of notices that an agent stands still: until someone acts, or until its next run."""

_ACCEPTING_EDITS = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}
_MODES = {
    "acceptEdits": "accept every file edit without asking",
    "bypassPermissions": "run everything without asking",
}
_SCOPES = {
    "session": "For this session",
    "localSettings": "From now on, in this project",
    "projectSettings": "From now on, for everyone in this project",
    "userSettings": "From now on, in all your projects",
}


def prompt_for(event: Json, overwritten: str | None = None) -> Json:
    """The arguments of the ping that asks it. `overwritten` is the text of the file that a Write replaces."""
    tool, given = event["tool_name"], event.get("tool_input") or {}
    if tool == QUESTIONS:
        return {"kind": "dialog", "message": "", "questions": list(map(_question, given["questions"]))}
    if tool == PLAN:
        rest = {name: value for name, value in given.items() if name not in ("plan", "planFilePath")}
        message = "\n\n".join([given["plan"], *_fields(rest)]) if given.get("plan") else ""
        prompt = {"title": "Approve this plan?", "format": "markdown"}
        options, descriptions = [APPROVE, ACCEPT_EDITS, SEND_BACK], ["", _grant(_ACCEPTING_EDITS)]
    else:
        form, message = _call(tool, dict(given), overwritten)
        prompt = {"title": f"Allow {tool}?", "format": form}
        options, descriptions = [ALLOW, DENY], []
        if suggestions := event.get("permission_suggestions"):
            options, descriptions = [ALLOW, DENY, ALWAYS], ["", "", " ".join(map(_grant, suggestions))]
    if not message.strip() or len(message) > MAX_REQUEST:
        message = (
            f"This cannot be shown whole, so it can be allowed only at the keyboard.\n\n{message[:2000]}"
        )
        options, descriptions = [option for option in options if option in REFUSALS], []
    return prompt | {
        "kind": "permission",
        "message": message,
        "options": options,
        "descriptions": descriptions,
    }


def decision(event: Json, prompt: Json, state: Json) -> Json | None:
    """What the agent is told, given how the ping ended. None leaves the prompt at the keyboard."""
    if state["status"] == "dismissed" and state["comment"]:
        return {"behavior": "deny", "message": f"From their phone, the person declined: {state['comment']}"}
    if state["status"] != "answered":
        return None
    given, choice = event.get("tool_input"), state["response"]
    if prompt["kind"] == "dialog":
        pairs = zip(event["tool_input"]["questions"], state["answers"], strict=True)
        answers = {question["question"]: said(answer) for question, answer in pairs}
        return {"behavior": "allow", "updatedInput": event["tool_input"] | {"answers": answers}}
    # An allow cannot carry a condition to the agent, so an answer with one denies, and passes it on.
    if choice not in APPROVALS or state["comment"]:
        return {"behavior": "deny", "message": f"From their phone, the person answered: {said(state)}"}
    if choice not in prompt["options"]:
        return None
    # Claude Code ignores an allow for a plan unless the input comes back with it.
    extras: dict[str, Json] = {
        ALLOW: {},
        ALWAYS: {"updatedPermissions": event.get("permission_suggestions")},
        APPROVE: {"updatedInput": given},
        ACCEPT_EDITS: {"updatedInput": given, "updatedPermissions": [_ACCEPTING_EDITS]},
    }
    return {"behavior": "allow", **extras[choice]}


def said(answer: Json) -> str:
    return ": ".join(filter(None, (answer["response"], answer["comment"])))


def identity(call: Json) -> object:
    """What a request and its finished tool call have in common. A request has no id for its call."""
    tool, given = call["tool_name"], call.get("tool_input") or {}
    if tool == QUESTIONS:
        return [tool, [question["question"] for question in given.get("questions", [])]]
    return tool if tool == PLAN else [tool, given]


def _question(asked: Json) -> Json:
    options = asked.get("options", [])
    return {
        "title": asked.get("header") or None,
        "message": asked["question"],
        "options": [option["label"] for option in options],
        "descriptions": [
            "\n".join(filter(None, (option.get("description"), option.get("preview")))) for option in options
        ],
        "multi_select": bool(asked.get("multiSelect")),
    }


def _call(tool: str, given: Json, overwritten: str | None) -> tuple[str, str]:
    """Its format and its text. Every argument is in the text."""
    # The command or the file comes first, since a lock screen shows only the start.
    first = [str(given.pop(name)) for name in ("command", "file_path", "url") if name in given]
    changes = []
    if tool == "Write" and "content" in given:
        changes = _whole_file(overwritten, given.pop("content"))
    elif tool in ("Edit", "MultiEdit"):
        for edit in [dict(each) for each in given.pop("edits", [])] or [given]:
            lines = _diff(edit.pop("old_string", ""), edit.pop("new_string", ""))
            where = "@@ every occurrence @@" if edit.pop("replace_all", False) else "@@"
            changes += [where, *lines, *([] if edit is given else _fields(edit))]
    text = "\n\n".join(filter(None, ("\n".join(first + changes), "\n".join(_fields(given)))))
    return "diff" if changes or tool == "apply_patch" else "code", text or "It takes no arguments."


def _whole_file(old: str | None, new: str) -> list[str]:
    if old is None or len(old) + len(new) > MAX_REQUEST // 2:
        what = "The whole file becomes:" if old is None else "The file exists, and all of it is replaced by:"
        return [what, *_diff("", new)]
    # Lines that stay are left out: they may hold secrets that the agent's request does not.
    changed = [line for line in _diff(old, new) if not line.startswith(" ")]
    return ["The file exists. These lines change:" if changed else "The file stays as it is.", *changed]


def _diff(old: str, new: str) -> list[str]:
    if all(text.endswith("\n") for text in (old, new) if text) and "\n" not in (old, new):
        old, new = old.removesuffix("\n"), new.removesuffix("\n")
    before, after = (text.split("\n") if text else [] for text in (old, new))
    lines = []
    for change, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        lines += [f"{' ' if change == 'equal' else '-'}{line}" for line in before[start:end]]
        if change != "equal":
            lines += [f"+{line}" for line in after[new_start:new_end]]
    return lines


def _fields(given: Json) -> list[str]:
    return [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in given.items()
    ]


def _grant(update: Json) -> str:
    """One change of permissions, in words. One that is not known here is shown as it came."""
    match update:
        case {"type": "addRules", "behavior": "allow", "rules": list(rules)}:
            what = f"allow {' and '.join(map(_rule, rules))}"
        case {"type": "addDirectories", "directories": list(folders)}:
            what = f"let it work in {' and '.join(folders)}"
        case {"type": "setMode", "mode": str(mode)} if mode in _MODES:
            what = _MODES[mode]
        case _:
            what = json.dumps(update, ensure_ascii=False)
    scope = str(update.get("destination"))
    return f"{_SCOPES.get(scope, f'In {scope}')}: {what}."


def _rule(rule: Json) -> str:
    if not (content := rule.get("ruleContent")):
        return f"every use of {rule['toolName']}"
    return f"{rule['toolName']}({content})" + (", where * stands for anything" if "*" in content else "")
