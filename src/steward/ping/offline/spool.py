"""Pings that wait on this computer for a server that cannot be reached: one small file each."""

import hashlib
import logging
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel

from steward.core import clock
from steward.core.disk import write_text
from steward.core.errors import Code, StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.i18n.translation import Reader
from steward.core.settings import Settings
from steward.ping import SPOOL_FOLDER
from steward.ping.results import PingState, Status
from steward.ping.storage import questions

log = logging.getLogger(__name__)

PREFIX = "kept-"
MAX_UNSENT = 100
REMEMBERED_FOR = timedelta(days=7)

_NOTES = {
    "pending": "It is kept on this computer and has reached nobody yet. It is sent once the server is back.",
    "expired": "It expired on this computer. Ask again if it still matters.",
    "cancelled": "It is withdrawn, and the server will be told in case it has a copy.",
}


class SpooledPing(BaseModel):
    operation: Literal["ping", "ping_if_away"]
    arguments: dict[str, Any]
    kept_at: datetime
    expires_at: datetime
    cancelled: bool = False
    settled: bool = False
    """Nothing more has to be sent."""
    sent_as: str | None = None
    refusal: tuple[Code, str] | None = None

    @classmethod
    def of(cls, operation: Any, arguments: dict[str, Any]) -> "SpooledPing":
        usual = questions.NOTICE_LIFE if arguments.get("notify_only") else questions.USUAL_LIFE
        asked = arguments.get("expires_in_seconds")
        life = max(usual if asked is None else asked, questions.SHORTEST_LIFE)
        # For longer than this, the server would not know a repeat for one.
        life = min(life, questions.REQUEST_ID_LASTS.total_seconds())
        return cls(
            operation=operation, arguments=arguments, kept_at=clock.now(), expires_at=clock.after(life)
        )

    @property
    def id(self) -> str:
        return PREFIX + _digest(self.arguments["request_id"])

    @property
    def status(self) -> Status:
        return "cancelled" if self.cancelled else "expired" if self.expires_at <= clock.now() else "pending"

    def as_of_now(self) -> dict[str, Any]:
        """Its arguments, with a life that is shorter by the time that it lay here."""
        if (life := self.arguments.get("expires_in_seconds")) is None:
            return self.arguments
        rest = life - (clock.now() - self.kept_at).total_seconds()
        return self.arguments | {"expires_in_seconds": min(life, max(0, rest))}

    def state(self, reader: Reader) -> dict[str, Any]:
        note = f"The server could not be reached. {_NOTES[self.status]} This is not approval."
        if self.status == "pending" and not self.arguments.get("notify_only"):
            wait = f"Do not ask again: call wait_for_response with notification_id {self.id}."
            note = joined(note, by_audience(wait, terminal=""))
        state = PingState(
            notification_id=self.id,
            status=self.status,
            response=None,
            comment=None,
            answered_via=None,
            deliveries=[],
            expires_at=self.expires_at,
            note=note,
            **{name: self.arguments.get(name) for name in ("project", "branch", "agent")},
        )
        return state.model_dump(mode="json", context=reader) | {"kept_locally": True}


class Spool:
    """Take `folder_lock(spool.folder)` around any change."""

    def __init__(self, settings: Settings) -> None:
        # Another token may be another person's.
        token = settings.token.get_secret_value() if settings.token else ""
        self.folder = settings.data_folder / SPOOL_FOLDER / _digest(f"{settings.url} {token}")

    def add(self, ping: SpooledPing) -> SpooledPing:
        unsent = self.unsent()
        for earlier in unsent:
            if earlier.id == ping.id:
                if earlier.arguments["message"] != ping.arguments["message"]:
                    raise StewardError(
                        "CONFLICT",
                        "That request_id was used for another ping.",
                        "Send a new one.",
                        field="request_id",
                    )
                return earlier
        if sum(each.status == "pending" for each in unsent) >= MAX_UNSENT:
            raise StewardError(
                "QUEUE_LIMIT_EXCEEDED",
                f"The server cannot be reached, and {MAX_UNSENT} pings wait for it already.",
                "Try again later.",
            )
        self.put(ping)
        return ping

    def put(self, ping: SpooledPing) -> None:
        write_text(self.folder / f"{ping.id}.json", ping.model_dump_json())

    def find(self, spooled_id: str) -> SpooledPing:
        for ping in self._all():
            if ping.id == spooled_id:
                return ping
        raise StewardError(
            "NOT_FOUND", "This computer keeps no ping with that id.", "Ask again.", field="notification_id"
        )

    def unsent(self) -> list[SpooledPing]:
        return [ping for ping in self._all() if not ping.settled]

    def _all(self) -> list[SpooledPing]:
        pings = []
        for path in self.folder.glob(f"{PREFIX}*.json"):
            try:
                ping = SpooledPing.model_validate_json(path.read_bytes())
                if ping.expires_at < clock.now() - REMEMBERED_FOR:
                    path.unlink()
                else:
                    pings.append(ping)
            except (OSError, ValueError):
                log.warning("The kept ping %s cannot be read.", path)
        return sorted(pings, key=lambda ping: ping.kept_at)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
