"""What Ping's operations return."""

from datetime import datetime
from itertools import zip_longest
from typing import Literal

from pydantic import Field

from steward.core.calls.models import Remark, Result
from steward.core.text import clip, printable

Kind = Literal["question", "notice", "permission", "stop", "dialog", "test"]
"""A `dialog` is a question of the coding agent's own, which is open at its keyboard too."""
Status = Literal["answered", "pending", "dismissed", "expired", "cancelled", "sent"]
Channel = Literal["ntfy", "webpush"]
DeliveryStatus = Literal["sending", "sent", "silent", "held", "retrying", "failed", "not_sent"]
AgentState = Literal["working", "waiting", "idle", "ended"]
MessageStatus = Literal["waiting", "waking", "delivered", "undelivered"]

SHARE_THAT_WARNS = 0.8
REFUSED_WITH_WORDS = "Refused, and your words were passed on"


def _label(project: str | None, branch: str | None, agent: str | None) -> str:
    place = f"{project} ({branch})" if project and branch else project
    return " · ".join(filter(None, (place, agent)))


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
    format: Literal["text", "code", "diff", "markdown"] = "text"
    descriptions: list[str] = Field([])
    multi_select: bool = False
    attachments: list[str] = Field([])

    @property
    def described_options(self) -> list[tuple[str, str]]:
        return list(zip_longest(self.options, self.descriptions, fillvalue=""))

    @property
    def gist(self) -> str:
        """Enough to tell it from the others."""
        start = self.message[:200]
        if self.format == "markdown":
            start = start.strip().partition("\n")[0].lstrip("# ")
        between = " " if (self.title or "").endswith(("?", ".", ":")) else ": "
        return clip(printable(" ".join(between.join(filter(None, (self.title, start))).split())), 80)

    @property
    def is_refused_with_words(self) -> bool:
        """An approval cannot carry words to the agent, so any answer that has some is a refusal."""
        is_an_option = self.response in self.options and not self.comment
        return self.kind == "permission" and self.status == "answered" and not is_an_option

    @property
    def code(self) -> str:
        """The start of the id, which is all that a person has to type."""
        return self.notification_id[:4]

    @property
    def sender(self) -> str:
        return _label(self.project, self.branch, self.agent)


class Delivery(Result):
    channel: Channel
    device_id: str
    status: DeliveryStatus
    detail: Remark | None


class Answer(Result):
    """One of several questions that were asked together."""

    notification_id: str
    status: Status
    response: str | None
    comment: str | None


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
    answers: list[Answer] = Field([])


class Pings(Result):
    pings: list[Ping]
    next_cursor: str | None = None


class Inbox(Pings):
    notices: list[Ping]
    """The last day's, newest first, but for those that were dismissed."""


class AgentMessage(Result):
    id: str
    text: str
    status: MessageStatus
    created_at: datetime

    @property
    def fate(self) -> str:
        fates = {"waking": "waiting for the agent to wake", "undelivered": "not delivered: the agent ended"}
        return fates.get(self.status, self.status)


class Told(AgentMessage):
    agent: str
    note: str


class Agent(Result):
    id: str
    name: str
    project: str | None
    branch: str | None
    state: AgentState
    detail: str | None
    seen_at: datetime
    messages: list[AgentMessage]

    @property
    def label(self) -> str:
        return _label(self.project, self.branch, self.name)

    @property
    def doing(self) -> str:
        return "waiting for you" if self.state == "waiting" else self.state


class Agents(Result):
    agents: list[Agent]


class Mail(Result):
    """What a hook is handed for its agent."""

    messages: list[str] = Field([])
    more_waiting: bool = False
    released: bool = False
    """The session has ended, or a later hook will wake it."""


class Quota(Result):
    """Today's messages on one ntfy server."""

    server: str
    used: int = 0
    limit: int | None = None
    """None until the server has been asked, and 0 if it names none."""
    used_up: bool = False
    warned: bool = False
    resets_at: datetime

    @property
    def summary(self) -> str:
        return f"ntfy messages today: {self.used}" + (f" of {self.limit}." if self.limit else ".")

    @property
    def warning(self) -> str | None:
        if self.used_up:
            return "ntfy's daily limit is used up, and resets at 00:00 UTC. Until then, use Ping's inbox."
        if self.limit and self.used >= SHARE_THAT_WARNS * self.limit:
            return f"{self.summary} After the last, nothing reaches the phone until 00:00 UTC."
        return None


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
    quiet_until_there: str | None = None
    """The same as a time of day, in the time zone of the quiet hours."""


class PhoneSetup(Device):
    server: str
    topic: str
    reply_topic: str
    subscribe_url: str
    """Opens the ntfy app on Android at this topic."""
    has_login: bool
    phone: Literal["android", "iphone"] | None
    advice: list[str]
    """What it takes for every question to be answerable on that phone."""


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
    quotas: list[Quota]


class Cleaned(Result):
    expired_pings: int
    expired_queue_items: int
    removed_pings: int
