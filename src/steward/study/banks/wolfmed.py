"""Wolfmed's JSON: a list of questions, or a set of flashcards."""

import json
from typing import Any

from steward.core.i18n.messages import _
from steward.study.banks.entries import Bank, Entry, unreadable


def read(text: str) -> Bank:
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        raise unreadable(_("Its JSON is broken at line {line}.", line=error.lineno)) from None
    except (RecursionError, ValueError):
        raise unreadable(_("Its JSON is broken at line {line}.", line=1)) from None
    if isinstance(content, dict):
        content = content.get("questions") or content.get("flashcards") or [content]
    return Bank(map(_entry, content if isinstance(content, list) else []))


def _entry(record: Any) -> Entry:
    try:
        if "questionText" in record:
            return Entry(_text(record["questionText"]), _text(record["answerText"]))
        data, meta = record.get("data", record), record.get("meta") or record
        path = dict.fromkeys(_text(meta.get(part)).strip() for part in ("course", "category"))
        return Entry(
            _text(data["question"]),
            options=[
                (_text(each["option"]), str(each.get("isCorrect")).lower() in ("true", "1"))
                for each in data["answers"]
            ],
            explanation=_text(data.get("explanation") or record.get("explanation")),
            category="/".join(path),
        )
    except (KeyError, TypeError, AttributeError):
        return Entry(json.dumps(record, ensure_ascii=False), problem=_("It is no question and no card."))


def _text(value: object) -> str:
    if isinstance(value, list | dict):
        raise TypeError
    return "" if value is None else str(value)
