"""What an operator sees of a node's work: `/metrics`, and a line in the log for each call."""

import hmac
import logging
import time
from collections.abc import Mapping
from typing import Any

import prometheus_client as prometheus
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from steward.core.calls.caller import Origin
from steward.core.calls.service import Json, Service
from steward.core.errors import StewardError
from steward.core.settings import Settings
from steward.serving.http.guard import Guard, bearer_token

log = logging.getLogger("steward.calls")

_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_KINDS_OF_ROUTE = {"mcp", "api", "functions", "oauth", ".well-known", "static", "healthz", "metrics"}
_REFUSALS = {401, 403, 413}


class Metrics:
    """Every label comes from a fixed list, so no caller can make new series."""

    def __init__(self, settings: Settings, guard: Guard) -> None:
        self._token = settings.metrics_token
        self._guard = guard
        prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        tool = ("app", "tool")
        self.calls = prometheus.Counter("steward_calls", "Finished calls.", tool, registry=registry)
        self.errors = prometheus.Counter(
            "steward_errors", "Failed calls.", (*tool, "code"), registry=registry
        )
        self.seconds = prometheus.Histogram(
            "steward_call_seconds", "How long calls took.", tool, buckets=_BUCKETS, registry=registry
        )
        self.running = prometheus.Gauge(
            "steward_calls_running", "Calls that run or wait now.", tool, registry=registry
        )
        self._responses = prometheus.Counter(
            "steward_http_responses", "HTTP responses.", ("route", "status"), registry=registry
        )

    def count_response(self, request: HTTPConnection, status: int) -> None:
        kind = request.scope["path"][1:].partition("/")[0]
        route = kind if kind in _KINDS_OF_ROUTE else "page"
        self._responses.labels(route, status).inc()
        if status in _REFUSALS:
            fields = {"route": route, "status": status, "address": request.client and request.client.host}
            log.info("refused", extra={"fields": fields})

    async def page(self, request: Request) -> Response:
        if not self._has_the_metrics_token(request):
            self._guard.check_site(request)
            await self._guard.identify(request)
            if not request.scope["caller"].admin:
                raise StewardError(
                    "FORBIDDEN", "Metrics need an admin's token, or the metrics_token setting."
                )
        text = prometheus.generate_latest(self._registry)
        return Response(text, headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"})

    def _has_the_metrics_token(self, request: Request) -> bool:
        given = bearer_token(request)
        if not (given and self._token):
            return False
        return hmac.compare_digest(given.encode(), self._token.get_secret_value().encode())


class MeteredService:
    """A service whose calls are counted, timed and logged."""

    def __init__(self, service: Service, metrics: Metrics) -> None:
        self.app = service.app
        self._service = service
        self._metrics = metrics

    async def invoke(self, origin: Origin, name: str, arguments: Mapping[str, Any]) -> Json:
        labels = self.app.name, self.app.operation(name).name
        started, outcome = time.perf_counter(), "CANCELLED"
        try:
            with self._metrics.running.labels(*labels).track_inprogress():
                result = await self._service.invoke(origin, name, arguments)
            outcome = "OK"
            return result
        except StewardError as error:
            outcome = error.code
            self._metrics.errors.labels(*labels, outcome).inc()
            raise
        finally:
            seconds = time.perf_counter() - started
            self._metrics.calls.labels(*labels).inc()
            self._metrics.seconds.labels(*labels).observe(seconds)
            fields = {"app": self.app.name, "tool": name, "via": origin.via, "user": origin.caller.id}
            log.info("call", extra={"fields": fields | {"outcome": outcome, "ms": round(seconds * 1e3, 1)}})

    def start_background(self) -> None:
        self._service.start_background()
