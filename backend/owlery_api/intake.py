"""A submission's way from its request to a stored job and a woken worker."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from starlette.concurrency import run_in_threadpool

from owlery_api.batches import Batches
from owlery_core import queues, scratch
from owlery_core.errors import Refusal, StoreFault
from owlery_core.schemas import Job
from owlery_core.settings import Settings
from owlery_core.store import housekeeping, jobs, submissions
from owlery_core.store.artifacts import ArtifactStore
from owlery_core.store.database import Database
from owlery_core.store.submissions import Order, Replay, Submission

_BACKLOG = 16
"""With so many jobs waiting no worker is idle, and each goes on until its queue is empty, so none needs waking."""

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, settings: Settings, database: Database, artifacts: ArtifactStore) -> None:
        self._settings, self._database, self._artifacts = settings, database, artifacts
        self._orders: Batches[Order, Submission | Replay] = Batches(self._store)
        self._celery = queues.celery_app(settings)
        self._waker = ThreadPoolExecutor(1)

    async def submit(self, order: Order) -> Submission:
        """Returns once the job is committed."""
        while isinstance(outcome := await self._orders.ask(order), Replay):
            if await run_in_threadpool(self._is_intact, outcome.job):
                order = replace(order, intact=outcome.job.id)
            else:
                await run_in_threadpool(jobs.stop_reusing, self._database, outcome.job.id)
        if not outcome.repeat and outcome.waiting_before < _BACKLOG:
            self.wake(queues.queue_for(order.request.through))
        return outcome

    def wake(self, queue: queues.Queue) -> None:
        """No caller waits for the queue, which may be slow or away."""
        self._waker.submit(queues.wake, self._celery, queue)

    def tidy_queues(self) -> None:
        """Redis drops each message as it delivers it, but the embedded queue would grow for ever."""
        if not self._settings.broker_url:
            self._waker.submit(self._purge_idle_queues)

    def _purge_idle_queues(self) -> None:
        # Wake-ups go out on this thread too. So that of a job which is stored after the count follows the purge.
        counts = housekeeping.active_counts(self._database)
        for queue in queues.QUEUES:
            if not counts[queue, "queued"]:
                queues.purge(self._celery, queue)

    def close(self) -> None:
        self._waker.shutdown(wait=False, cancel_futures=True)

    def _store(self, orders: Sequence[Order]) -> list[Submission | Replay | Refusal]:
        # A job that could only fail is refused, so that its caller tries again.
        self._database.require_room()
        self._artifacts.require_room()
        scratch.require_room(self._settings.scratch)
        return submissions.submit_all(self._database, self._settings, orders)

    def _is_intact(self, job: Job) -> bool:
        try:
            return self._artifacts.holds(job.id, job.artifacts)
        except StoreFault as fault:
            log.warning("%s", fault.for_operators)
            return True  # Its verdict stands, and a new job could store nothing either.
