"""Waiting for jobs to move on: one query serves every open stream of this process."""

import asyncio
import logging
from collections.abc import Callable

from sqlalchemy.exc import SQLAlchemyError
from starlette.concurrency import run_in_threadpool

from owlery_core.errors import StoreFault
from owlery_core.store import streams
from owlery_core.store.database import Database

_POLL_SECONDS = 0.02

log = logging.getLogger(__name__)


class JobWatch:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: dict[asyncio.Future[streams.Position], tuple[str, Callable[[streams.Position], bool]]] = {}
        self._someone_waits = asyncio.Event()

    def __len__(self) -> int:
        return len(self._waiting)

    async def until_event(self, job_id: str, after: int) -> streams.Position:
        """Returns when the job has an event past `after`, or has ended."""
        return await self._until(job_id, lambda position: position.last_event > after or not position.active)

    async def until_end(self, job_id: str) -> None:
        await self._until(job_id, lambda position: not position.active)

    async def _until(self, job_id: str, reached: Callable[[streams.Position], bool]) -> streams.Position:
        future: asyncio.Future[streams.Position] = asyncio.get_running_loop().create_future()
        self._waiting[future] = (job_id, reached)
        self._someone_waits.set()
        try:
            return await future
        finally:
            del self._waiting[future]

    async def run(self) -> None:
        while True:
            if not self._waiting:
                self._someone_waits.clear()
                await self._someone_waits.wait()
            waiting = dict(self._waiting)
            try:
                positions = await run_in_threadpool(
                    streams.positions, self._database, {job for job, _ in waiting.values()}
                )
            except (StoreFault, SQLAlchemyError) as error:
                log.warning("Cannot follow the jobs: %s", error)
                await asyncio.sleep(1)
                continue
            for future, (job_id, reached) in waiting.items():
                if not future.done() and reached(positions[job_id]):
                    future.set_result(positions[job_id])
            # Many streams cost more to poll, and each minds less.
            await asyncio.sleep(_POLL_SECONDS * (1 + len(waiting) / 50))
