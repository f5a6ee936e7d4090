"""What Ping's operations return."""

from datetime import datetime
from typing import Literal

from steward.core.calls.models import Remark, Result

Kind = Literal["question", "notice", "permission", "stop"]
Status = Literal["answered", "pending", "dismissed", "expired", "cancelled", "sent"]
Channel = Literal["ntfy", "webpush"]
DeliveryStatus = Literal["sending", "sent", "silent", "held", "retrying", "failed", "not_sent"]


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
    detail: Remark | None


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
    note: Remark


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


class PhoneSetup(Device):
    server: str
    topic: str
    reply_topic: str
    subscribe_url: str
    """Opens the ntfy app on Android at this topic."""
    has_login: bool


class PushKey(Result):
    public_key: str


class CheckedDevice(Device):
    problem: Remark | None


class CheckedDevices(Result):
    devices: list[CheckedDevice]


class Opened(Result):
    notification_id: str | None


class Overview(Presence):
    open_questions: int
    queued_answers: int
    devices: list[Device]
    counters: dict[str, int]


class Cleaned(Result):
    expired_pings: int
    expired_queue_items: int
    removed_pings: int
