"""The one error type that callers see."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from steward.core.i18n.messages import _, as_data, by_audience, from_data, joined

Code = Literal[
    "VALIDATION_ERROR",
    "NOT_AUTHENTICATED",
    "INVALID_TOKEN",
    "TOKEN_REFRESH_FAILED",
    "FORBIDDEN",
    "NOT_PRO",
    "NOT_FOUND",
    "CONFLICT",
    "TOO_LARGE",
    "RATE_LIMIT_EXCEEDED",
    "QUEUE_LIMIT_EXCEEDED",
    "SERVER_ERROR",
    "SERVICE_UNAVAILABLE",
    "MODEL_REQUIRED",
    "TIMEOUT",
]

HTTP_STATUS: dict[Code, int] = {
    "VALIDATION_ERROR": 400,
    "NOT_AUTHENTICATED": 401,
    "INVALID_TOKEN": 401,
    "TOKEN_REFRESH_FAILED": 401,
    "FORBIDDEN": 403,
    "NOT_PRO": 403,
    "NOT_FOUND": 404,
    "CONFLICT": 409,
    "TOO_LARGE": 413,
    "RATE_LIMIT_EXCEEDED": 429,
    "QUEUE_LIMIT_EXCEEDED": 429,
    "SERVER_ERROR": 500,
    "SERVICE_UNAVAILABLE": 503,
    "MODEL_REQUIRED": 503,
    "TIMEOUT": 504,
}


class StewardError(Exception):
    """What went wrong, and what to do next.

    `next_step` is an assistant's, and also serves the `terminal` and the `page` unless they are given their
    own. `field` is the argument at fault. `others` are further faults of the same request.
    """

    def __init__(
        self,
        code: Code,
        cause: str,
        next_step: str = "",
        *,
        field: str | None = None,
        terminal: str | None = None,
        page: str | None = None,
        others: Sequence["StewardError"] = (),
    ) -> None:
        super().__init__(code, cause)
        self.code: Code = code
        self.cause = cause
        self.next_step = by_audience(next_step, terminal=terminal, page=page)
        self.field = field
        self.others = others

    @property
    def message(self) -> str:
        """As it stands, an assistant's. `Reader.say` gives anyone else's."""
        return joined(self.cause, self.next_step, *(other.message for other in self.others))

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"

    def as_data(self) -> dict[str, Any]:
        texts = {"cause": as_data(self.cause), "next_step": as_data(self.next_step)}
        return {"code": self.code, "field": self.field, **texts}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "StewardError":
        return cls(data["code"], from_data(data["cause"]), from_data(data["next_step"]), field=data["field"])


class InvalidField(ValueError):  # noqa: N818 - pydantic takes it for a finding, and not for a failure
    """For a model's validator, which sees several fields, to say which one is at fault."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def database_outage(cause: str, remedy: str) -> StewardError:
    """Only whoever runs the server can mend it, so a page is not given the details."""
    return StewardError(
        "SERVICE_UNAVAILABLE",
        by_audience(cause, page=_("The database cannot be used just now.")),
        remedy,
        page=_("Try again. If it stays so, run steward doctor on the server."),
    )


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists them."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    if nearest := get_close_matches(word[:100].lower(), by_lower_case, n=1, cutoff=0.6):
        return _("Did you mean {name}?", name=by_lower_case[nearest[0]])
    names = ", ".join(by_lower_case.values())
    return _("Choose from: {names}.", names=names) if names else _("There are none.")
