"""How one assumption fared. Apart from the tests, so that naming it imports no HTTP client."""

from typing import Literal

from steward.core.calls.models import Result


class Finding(Result):
    assumption: str
    status: Literal["holds", "broken", "not tested"]
    detail: str
