"""Keeping a result within what an assistant will read."""

import json
from collections.abc import Iterator
from typing import Any

from steward.core.calls.paging import MAX_RESULT_CHARACTERS
from steward.core.calls.service import Json
from steward.core.errors import StewardError

_CUT = "This result was too long and {} was cut. Ask for less: a smaller limit, a filter or fewer pages."


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def within_limit(result: Json) -> tuple[Json, str]:
    """The result and its JSON. Operations page what can grow; this is the net below them."""
    cut: dict[str, None] = {}
    while len(text := compact(result)) >= MAX_RESULT_CHARACTERS:
        parts = list(_parts(result, ""))
        if not parts:
            raise StewardError("TOO_LARGE", "The result is too long to send.", "Ask for less at a time.")
        size, place, holder, key = max(parts, key=lambda part: part[0])
        share = max(0.5, 1 - (len(text) - MAX_RESULT_CHARACTERS + 500) / size)
        holder[key] = holder[key][: int(len(holder[key]) * share)]
        cut[place] = None
        result["cut"] = _CUT.format(", ".join(list(cut)[:5]))
        # The cursor would skip what was cut.
        if result.get("next_cursor"):
            result["next_cursor"] = None
    return result, text


def _parts(holder: Any, place: str) -> Iterator[tuple[int, str, Any, Any]]:
    """Each text or list that could be shortened: its size, its name, and where it is."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        name = f"{place}.{key}".lstrip(".") if isinstance(key, str) else place
        if name == "cut":
            continue
        if isinstance(value, str | list) and len(value) > (200 if isinstance(value, str) else 1):
            yield len(compact(value)), name, holder, key
        elif isinstance(value, dict | list):
            yield from _parts(value, name)
