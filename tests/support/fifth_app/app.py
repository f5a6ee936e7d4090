from typing import Annotated

from pydantic import Field

from steward.core.calls.app import App
from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.storage import preferences
from tests.support.fifth_app.settings import TallySettings


class Total(Result):
    total: int


def total(call: Call) -> Total:
    """Read the count."""
    return Total(total=preferences.get(call.tx, "tally.total") or 0)


def count_up(call: Call, step_size: Annotated[int, Field(description="How many.")] = 1) -> Total:
    """Add to the count."""
    reached, most = total(call).total + step_size, call.settings.of(TallySettings).tally_most
    if reached > most:
        raise StewardError(
            "VALIDATION_ERROR",
            f"That goes past {most}.",
            "Send a smaller step_size.",
            terminal="Give a smaller --by.",
            page="Add fewer.",
            field="step_size",
        )
    preferences.put(call.tx, "tally.total", reached)
    return Total(total=reached)


def build():
    operations = [Operation(total, "reads", "Read"), Operation(count_up, "adds", "Count", replayable=True)]
    return App("tally", "Tally", "Keeps a count.", operations)
