"""What goes into Ping's operations, and what comes out."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints
from pydantic.json_schema import SkipJsonSchema

from steward.core.calls.models import Input, Result

Kind = Literal["question", "notice", "permission", "stop"]
Status = Literal["answered", "pending", "dismissed", "expired", "cancelled", "sent"]
Channel = Literal["ntfy", "webpush"]
DeliveryStatus = Literal["sending", "sent", "silent", "held", "retrying", "failed", "not_sent"]

MAX_TEXT = 8_000

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
PingId = Annotated[Label, Field(description="The notification_id that ping returned.")]
Asker = SkipJsonSchema[Label | None]
"""Filled in by the asking process."""


def _distinct(options: list[str]) -> list[str]:
    if len({option.casefold() for option in options}) < len(options):
        raise ValueError("two options are the same. Make each one different")
    return options


class Question(Input):
    message: Words = Field(description="What to ask or tell. A lock screen shows about 100 characters.")
    options: Annotated[list[Label], AfterValidator(_distinct)] = Field(
        [], max_length=20, description="Choices to tap. The person may still type another answer."
    )
    title: Label | None = Field(None, description="A short heading.")
    project: Label | None = Field(
        None, description="The project's name. Give it, unless this server runs on stdio."
    )
    branch: Label | None = Field(
        None, description="The git branch. Give it, unless this server runs on stdio."
    )
    agent: Label | None = Field(None, description="A short label that tells you from other agents.")
    asker: Asker = None


class Ping(Result):
    notification_id: str
    status: Status
    response: str | None
    comment: str | None
    answered_via: str | None
    kind: Kind
    title: str | None
    message: str
    options: list[str]
    project: str | None
    branch: str | None
    agent: str | None
    created_at: datetime
    expires_at: datetime
    closed_at: datetime | None

    @property
    def code(self) -> str:
        """The start of the id, which is all that a person has to type."""
        return self.notification_id[:4]

    @property
    def sender(self) -> str:
        place = f"{self.project} ({self.branch})" if self.project and self.branch else self.project
        return " · ".join(filter(None, (place, self.agent)))


class Delivery(Result):
    channel: Channel
    device_id: str
    status: DeliveryStatus
    detail: str | None


class PingState(Result):
    """A ping as its agent sees it."""

    notification_id: str
    status: Status
    response: str | None
    comment: str | None
    answered_via: str | None
    deliveries: list[Delivery]
    project: str | None
    branch: str | None
    agent: str | None
    expires_at: datetime
    note: str


class Pings(Result):
    pings: list[Ping]
    next_cursor: str | None = None


class QueuedAnswer(Result):
    id: str
    text: str
    match: str | None
    project: str | None
    expires_at: datetime
    notification_id: str | None = None
    question: str | None = None
    """The question that took it."""


class Queue(Result):
    items: list[QueuedAnswer]
    used: list[QueuedAnswer]


class Removed(Result):
    removed: int


class Device(Result):
    id: str
    channel: Channel
    name: str
    created_at: datetime


class Presence(Result):
    away: bool
    snoozed: bool
    quiet_hours: str | None
    time_zone: str | None
    quiet_until: datetime | None
    """When devices may buzz again, if a snooze or the quiet hours hold them now."""
