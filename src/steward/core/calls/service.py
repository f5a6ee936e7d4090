"""`invoke`: the one way to an app's data, which validates, authorises and replays."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, Protocol

from anyio import to_thread
from pydantic import BaseModel

from steward.core.calls.app import App
from steward.core.calls.arguments import validate
from steward.core.calls.call import Call
from steward.core.calls.caller import Caller, Origin
from steward.core.calls.operation import Operation
from steward.core.calls.runtime import Runtime
from steward.core.calls.worker import Worker
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.logs import report_crash
from steward.core.storage.database import Transaction
from steward.core.storage.replay import Repeated, Request

Json = dict[str, Any]
Invoke = Callable[..., Awaitable[Json]]
"""`await call(operation, **arguments)`, with the caller already settled."""


class Service(Protocol):
    """An app, in this process or behind a gateway."""

    app: App

    async def invoke(self, origin: Origin, name: str, arguments: Mapping[str, Any]) -> Json: ...

    def start_background(self) -> None: ...


class LocalService:
    def __init__(self, app: App, runtime: Runtime) -> None:
        self.app = app
        self.runtime = runtime

    async def invoke(self, origin: Origin, name: str, arguments: Mapping[str, Any]) -> Json:
        try:
            return await self._run(origin, self.app.operation(name), arguments)
        except Repeated as repeat:
            return repeat.result
        except StewardError as error:
            failure = error
        except Exception as error:
            damage = await to_thread.run_sync(self.runtime.database.damage)
            failure = damage or report_crash(error, f"{self.app.name} {name}")
        if self.app.on_error and failure.code != "SERVICE_UNAVAILABLE":
            with suppress(StewardError):
                await self.app.on_error(self.runtime, origin.caller.id, failure)
        raise failure

    def start_background(self) -> None:
        """Take on this app's background work, until the process ends."""
        if self.app.jobs:
            self.runtime.start_once(f"{self.app.name} jobs", Worker(self.runtime, self.app.jobs).run)
        if self.app.background:
            self.runtime.start_once(f"{self.app.name} background", self.app.background, self.runtime)

    async def _run(self, origin: Origin, operation: Operation, given: Mapping[str, Any]) -> Json:
        authorise_app(origin.caller, self.app.name)
        authorise(origin.caller, operation)
        arguments = validate(operation.arguments, given)
        request_id = vars(arguments)["request_id"] if operation.replayable else None
        request = (
            Request.of(f"{self.app.name}.{operation.name}", request_id, arguments) if request_id else None
        )
        call = Call(self.runtime, origin, self.start_background, request)
        keywords = operation.keywords(arguments)
        function: Any = operation.function

        def in_transaction(tx: Transaction) -> BaseModel:
            result: BaseModel = function(call.within(tx), **keywords)
            return result

        if operation.is_async:
            if request:
                await call.read(request.stop_if_repeated)
            result: BaseModel = await function(call, **keywords)
        else:
            result = await (call.commit(in_transaction) if operation.writes else call.read(in_transaction))
        return result.model_dump(mode="json", by_alias=True, context=origin.reader)


def authorise_app(caller: Caller, app: str) -> None:
    if not caller.may_use(app):
        allowed = ", ".join(sorted(caller.apps or ()))
        raise StewardError(
            "FORBIDDEN",
            by_audience(f"This token is for {allowed} only.", page=_("This sign-in does not cover that.")),
            f"Use one that includes {app}.",
            page=_("Sign in with your password or a link."),
        )


def authorise(caller: Caller, operation: Operation) -> None:
    if operation.writes and caller.read_only:
        raise StewardError(
            "FORBIDDEN",
            by_audience(
                f"{operation.name} writes, and this connection may only read.",
                page=_("This sign-in may only read."),
            ),
            "Use one that may write.",
            page=_("Sign in with your password or a link."),
        )
    if operation.admin_only and not caller.admin:
        raise StewardError(
            "FORBIDDEN",
            by_audience(f"Only an admin may run {operation.name}.", page=_("Only an admin may do that.")),
            _("Ask the server's operator."),
        )
