"""Calling every operation in turn, and writing MCP requests by hand."""

import json
from collections import Counter

from steward import apps
from steward.core.errors import StewardError
from steward.core.manifest import app_names
from tests.faults.values import sound_arguments

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
# These would take away what the others work on, so they go last.
_REMOVING = ("undo", "merge", "delete", "remove", "clear", "cancel", "dismiss", "answer")


def in_order(app):
    def turn(operation):
        return operation.writes, any(word in operation.name for word in _REMOVING)

    return sorted(apps.build(app).operations, key=turn)


async def outcome_of(call, app, operation, arguments):
    try:
        await call(app, operation, **arguments)
    except StewardError as error:
        return str(error)
    return "answered"


async def call_everything(call, ids, among=None, only=lambda operation: True):
    """How often each code came. A crash fails the test."""
    codes = Counter()
    for app in among or app_names():
        for operation in filter(only, in_order(app)):
            arguments = sound_arguments(app, operation, ids) | {"seconds": 0.05}
            code = (await outcome_of(call, app, operation.name, arguments)).partition(":")[0]
            assert code != "SERVER_ERROR", f"{app} {operation.name}"
            codes[code] += 1
    return codes


def call_request(number, tool, arguments, **more):
    request = {
        "jsonrpc": "2.0",
        "id": number,
        "method": "tools/call",
        "params": {"name": tool, "arguments": 0, **more},
    }
    return json.dumps(request).replace('"arguments": 0', f'"arguments": {arguments}')
