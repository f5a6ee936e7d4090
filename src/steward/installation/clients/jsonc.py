"""Changing JSON, with comments and trailing commas, so that every other character stays where it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*+[\]}}])")
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    name: str
    start: int
    value_start: int
    end: int


def parse(text: str) -> Any:
    plain = _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))
    return json.loads(plain) if plain.strip() else {}


def put(text: str, path: Sequence[str], value: Any) -> str:
    """Set the value at a path of names whose parents exist."""
    code = _blanked(_COMMENT, text)
    if not code.strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
        code = _blanked(_COMMENT, text)
    plain = _blanked(_TRAILING_COMMA, code)
    opening = _start_of(plain, path[:-1])
    members, closing = _members(plain, opening)
    step = found[1] if (found := re.search(r'^([ \t]+)"', plain, re.MULTILINE)) else "  "
    outer = _indent_at(text, opening)
    on_own_lines = members and "\n" in text[opening : members[0].start]
    inner = _indent_at(text, members[0].start) if on_own_lines else outer + step
    written = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{inner}")
    if old := _named(members, path[-1]):
        return text[: old.value_start] + written + text[old.end :]

    # After any comment that follows the last member, since that is about the last member.
    place = len(text[:closing].rstrip())
    has_trailing_comma = bool(members) and "," in code[members[-1].end : closing]
    addition = f"\n{inner}{json.dumps(path[-1])}: {written}{',' if has_trailing_comma else ''}"
    if not members and place == closing:
        addition += f"\n{outer}"
    text = text[:place] + addition + text[place:]
    return (
        f"{text[: members[-1].end]},{text[members[-1].end :]}" if members and not has_trailing_comma else text
    )


def remove(text: str, path: Sequence[str]) -> str:
    code = _blanked(_COMMENT, text)
    plain = _blanked(_TRAILING_COMMA, code)
    opening = _start_of(plain, path[:-1])
    members, closing = _members(plain, opening)
    if (member := _named(members, path[-1])) is None:
        return text
    start = len(text[: member.start].rstrip())
    follows_comment = code[start - 1] == " "
    if follows_comment and not re.match(r"\s*,?[ \t]*\n", text[member.end :]):
        start = member.start
    cuts = [(start, member.end)]
    if code[member.end :].lstrip().startswith(","):
        comma = code.index(",", member.end)
        cuts.append((comma, comma + 1))
    elif len(members) > 1:
        comma = code.rindex(",", 0, member.start)
        cuts.append((comma, comma + 1))
    elif start == opening + 1 and not text[member.end : closing].strip():
        cuts = [(start, closing)]
    for first, last in sorted(cuts, reverse=True):
        text = text[:first] + text[last:]
    # JSON allows a name twice.
    return remove(text, path)


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces for the pattern's group, so that positions and line numbers stay."""
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text)


def _start_of(plain: str, path: Sequence[str]) -> int:
    start = plain.index("{")
    for name in path:
        member = _named(_members(plain, start)[0], name)
        assert member is not None
        start = member.value_start
    return start


def _members(plain: str, opening: int) -> tuple[list[_Member], int]:
    """An object's members, and the place of its closing brace."""
    members, place = [], _next(plain, opening + 1)
    while plain[place] != "}":
        name, after_name = _DECODER.raw_decode(plain, place)
        value_start = _next(plain, after_name)
        members.append(_Member(name, place, value_start, _DECODER.raw_decode(plain, value_start)[1]))
        place = _next(plain, members[-1].end)
    return members, place


def _next(plain: str, place: int) -> int:
    between = _BETWEEN.match(plain, place)
    return between.end() if between else place


def _named(members: list[_Member], name: str) -> _Member | None:
    return next((member for member in reversed(members) if member.name == name), None)


def _indent_at(text: str, place: int) -> str:
    line = text[text.rfind("\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip(" \t"))]
