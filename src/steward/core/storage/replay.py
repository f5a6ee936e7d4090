"""`request_id`: a repeated request gets the first one's result and changes nothing."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from pydantic import BaseModel
from sqlalchemy import ColumnElement, select

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.i18n.translation import Reader
from steward.core.storage.database import Transaction
from steward.core.storage.tables import replays

R = TypeVar("R", bound=BaseModel)

REMEMBERED_FOR = timedelta(days=7)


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
        same = replays.c.operation == self.operation, replays.c.request_id == self.id
        first = tx.first(select(replays).where(*same, ~_is_forgotten()))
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
        tx.execute(replays.delete().where(_is_forgotten()))
        tx.execute(
            replays.insert().values(
                operation=self.operation,
                request_id=self.id,
                fingerprint=self.fingerprint,
                result=result.model_dump(mode="json", by_alias=True, context=reader),
                created_at=clock.now(),
            )
        )
        return result


def _is_forgotten() -> ColumnElement[bool]:
    return replays.c.created_at < clock.now() - REMEMBERED_FOR
