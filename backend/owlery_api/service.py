"""What one API process holds, and how routes get at it."""

from collections import Counter
from functools import partial
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from owlery_api.batches import Batches
from owlery_api.intake import Intake
from owlery_api.watch import JobWatch
from owlery_core.settings import Settings
from owlery_core.store import streams
from owlery_core.store.artifacts import ArtifactStore
from owlery_core.store.database import open_database


class Service:
    def __init__(self, settings: Settings, *, on_loopback: bool) -> None:
        self.settings = settings
        self.is_open = on_loopback and settings.access == "auto"
        """Every caller is the machine's own user, and needs no token."""
        self.database = open_database(settings)
        self.artifacts = ArtifactStore(settings)
        self.intake = Intake(settings, self.database, self.artifacts)
        self.events: Batches[streams.Cursor, streams.Page] = Batches(partial(streams.pages, self.database))
        self.watch = JobWatch(self.database)
        self.language_servers: Counter[str] = Counter()


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]
