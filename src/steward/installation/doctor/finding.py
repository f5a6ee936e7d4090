"""What one check found."""

from dataclasses import dataclass, replace
from typing import Literal

from steward.core.errors import StewardError
from steward.serving.terminal import TERMINAL

RUN_AGAIN = "Correct that, and run this again."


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


def noted_with(subject: str, error: StewardError) -> Finding:
    return noted(subject, TERMINAL.say(error.cause), TERMINAL.say(error.next_step) or RUN_AGAIN)


def failed_with(subject: str, error: StewardError) -> Finding:
    return replace(noted_with(subject, error), status="failed")
