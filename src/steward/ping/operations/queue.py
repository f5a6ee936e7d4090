"""The person's queue of answers."""

from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.ping.arguments import Label, Words
from steward.ping.results import Queue, QueuedAnswer, Removed
from steward.ping.storage import queue


def queue_add(
    call: Call, text: Words, match: Label | None = None, project: Label | None = None
) -> QueuedAnswer:
    """Queue an answer. With no project, it fits any."""
    return queue.add(call.tx, text, match, project)


def queue_list(call: Call) -> Queue:
    return queue.listing(call.tx)


def queue_remove(call: Call, id: Label) -> Removed:
    queue.remove(call.tx, id)
    return Removed(removed=1)


def queue_clear(call: Call) -> Removed:
    return Removed(removed=queue.clear(call.tx))


OPERATIONS = [
    Operation(queue_add, "adds", replayable=True),
    Operation(queue_list, "reads"),
    Operation(queue_remove, "changes"),
    Operation(queue_clear, "changes"),
]
