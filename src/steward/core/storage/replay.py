"""`request_id`: a repeated request gets the first one's result and changes nothing."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from pydantic import BaseModel
from sqlalchemy import bindparam, select

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.i18n.translation import Reader
from steward.core.storage.database import Transaction
from steward.core.storage.tables import replays

R = TypeVar("R", bound=BaseModel)

REMEMBERED_FOR = timedelta(days=7)

_IS_FORGOTTEN = replays.c.created_at < bindparam("oldest")
_FIRST = select(replays).where(
    replays.c.operation == bindparam("operation"), replays.c.request_id == bindparam("id"), ~_IS_FORGOTTEN
)
_FORGET = replays.delete().where(_IS_FORGOTTEN)


class Repeated(Exception):  # noqa: N818 - no error: it ends an operation early, with its result
    def __init__(self, result: dict[str, Any]) -> None:
        self.result = result


@dataclass(frozen=True)
class Request:
    operation: str
    id: str
    fingerprint: str

    @classmethod
    def of(cls, operation: str, request_id: str, arguments: BaseModel) -> "Request":
        given = arguments.model_dump_json(exclude_defaults=True)
        return cls(operation, request_id, hashlib.sha256(given.encode()).hexdigest())

    def stop_if_repeated(self, tx: Transaction) -> None:
        first = tx.first(_FIRST, vars(self) | {"oldest": clock.now() - REMEMBERED_FOR})
        if first is None:
            return
        if first.fingerprint != self.fingerprint:
            raise StewardError(
                "CONFLICT",
                by_audience(
                    f"The request_id {self.id!r} was used with other arguments.",
                    page=_("This form was saved already, before your last changes to it."),
                ),
                "Send a new one.",
                page=_("Look at what was saved. Sending it again makes a second entry."),
                field="request_id",
            )
        raise Repeated(first.result)

    def once(self, tx: Transaction, work: Callable[[], R], reader: Reader) -> R:
        """The result is stored in the work's transaction, so a crash cannot keep one without the other."""
        self.stop_if_repeated(tx)
        result = work()
        tx.execute(_FORGET, {"oldest": clock.now() - REMEMBERED_FOR})
        request = {"operation": self.operation, "request_id": self.id, "fingerprint": self.fingerprint}
        dumped = result.model_dump(mode="json", by_alias=True, context=reader)
        tx.insert(replays, [request | {"result": dumped, "created_at": clock.now()}])
        return result
