"""Liveness, readiness and metrics."""

import time

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, Gauge, Histogram, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from owlery_api.guard import is_proxied
from owlery_api.service import TheService
from owlery_core import VERSION, scratch
from owlery_core.errors import NotFound
from owlery_core.schemas import Health
from owlery_core.store import housekeeping

router = APIRouter(tags=["Operations"])

_REQUESTS = Histogram("owlery_request_seconds", "Time until an answer begins.", ["route", "status"])
_JOBS = Gauge("owlery_jobs", "Jobs that have not ended, in the whole service.", ["queue", "status"])
_WAITING = Gauge("owlery_waiting_clients", "Event streams and waits that this process holds open.")
_LANGUAGE_SERVERS = Gauge("owlery_language_servers", "Language servers that this process runs.")


@router.get("/healthz")
async def get_health() -> Health:
    """The process is alive."""
    return Health(version=VERSION)


@router.get("/readyz")
def get_readiness(service: TheService) -> Health:
    """The database and this process's folders take writes. Without the queue or S3, jobs are still read."""
    service.database.probe()
    service.artifacts.probe_disk()
    scratch.probe(service.settings.scratch)
    return Health(version=VERSION)


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(request: Request, service: TheService) -> Response:
    """Prometheus metrics, for a scraper that connects directly. They name no owner and no job."""
    # A proxy may read a path in another way than we do, so its own rule against this one is not enough.
    if is_proxied(request.headers):
        raise NotFound("Metrics are not served through a proxy.")
    for labels, count in housekeeping.active_counts(service.database).items():
        _JOBS.labels(*labels).set(count)
    _WAITING.set(len(service.watch))
    _LANGUAGE_SERVERS.set(service.language_servers.total())
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


class Timing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def timed_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("endpoint"), "__name__", "other")
                _REQUESTS.labels(route, message["status"]).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, timed_send)
