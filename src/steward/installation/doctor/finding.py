"""What one check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    subject: str
    status: Literal["ok", "note", "failed"]
    """A note is about something optional."""
    detail: str
    fix: str | None = None


def ok(subject: str, detail: str) -> Finding:
    return Finding(subject, "ok", detail)


def noted(subject: str, detail: str, fix: str) -> Finding:
    return Finding(subject, "note", detail, fix)


def failed(subject: str, detail: str, fix: str) -> Finding:
    return Finding(subject, "failed", detail, fix)


def noted_with(subject: str, message: str) -> Finding:
    return noted(subject, *_cause_and_step(message))


def failed_with(subject: str, message: str) -> Finding:
    return failed(subject, *_cause_and_step(message))


def _cause_and_step(message: str) -> tuple[str, str]:
    """Each of Steward's errors gives its cause, and then the next step."""
    cause, stop, step = message.partition(". ")
    return cause + stop.strip(), step or "Correct that, and run this again."
