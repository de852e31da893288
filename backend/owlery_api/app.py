"""The FastAPI application."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from owlery_api import access, health, jobs, library, lsp, pages, problems, projects
from owlery_api.guard import Guard
from owlery_api.service import Service
from owlery_core import VERSION
from owlery_core.reports import CheckReport, VerifyReport
from owlery_core.schemas import CrateFiles, JobEvent, Problem
from owlery_core.store import housekeeping

log = logging.getLogger(__name__)


class App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds the shapes that no route returns as its JSON body: errors, events and artifacts."""
        if self.openapi_schema is None:
            document = super().openapi()
            models = (Problem, JobEvent, CheckReport, VerifyReport, CrateFiles)
            _, extra = models_json_schema(
                [(model, "serialization") for model in models], ref_template="#/components/schemas/{model}"
            )
            components = document["components"]
            components["schemas"] = dict(sorted({**extra["$defs"], **components["schemas"]}.items()))
            components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            document["security"] = [{"token": []}, {}]
        return super().openapi()


def create_app(service: Service | None) -> FastAPI:
    """With no service, the application can only describe itself."""
    app = App(
        title="Owlery",
        version=VERSION,
        summary="Proves Owl protocols secure, compiles them to Rust, and verifies, builds and benchmarks the result.",
        lifespan=_lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses=problems.DOCUMENTED,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    for module in (jobs, projects, library, access, lsp):
        app.include_router(module.router, prefix="/api/v1")
    app.include_router(health.router)
    pages.install(app)
    problems.install(app)
    app.add_middleware(Guard)
    app.add_middleware(health.Timing)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service
    database, settings = service.database, service.settings

    def recover_lost_work() -> None:
        housekeeping.reap(database, settings)
        for (queue, status), count in housekeeping.active_counts(database).items():
            if status == "queued" and count:
                service.intake.wake(queue)

    tasks = [
        asyncio.create_task(service.watch.run()),
        asyncio.create_task(_every(settings.silence_seconds / 4, recover_lost_work)),
        asyncio.create_task(_every(settings.silence_seconds, service.intake.tidy_queues)),
        asyncio.create_task(
            _every(settings.silence_seconds, lambda: housekeeping.expire(database, service.artifacts, settings))
        ),
    ]
    yield
    for task in tasks:
        task.cancel()
    service.intake.close()


async def _every(seconds: float, chore: Callable[[], None]) -> None:
    while True:
        try:
            await asyncio.to_thread(chore)
        except Exception as error:
            log.warning("Housekeeping failed, and will be tried again: %s", error)
        await asyncio.sleep(seconds)
