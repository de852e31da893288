"""One worker process: `python -m owlery_workers QUEUE`. It runs one job at a time, and `pool.py` keeps it alive."""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import cast

from owlery_core import logs, queues, scratch, toolchain
from owlery_core.errors import StoreFault
from owlery_core.settings import Settings
from owlery_core.store import attempts, fleet
from owlery_core.store.artifacts import ArtifactStore
from owlery_core.store.database import Database
from owlery_workers import pipeline

log = logging.getLogger("owlery_workers")


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._database = Database(settings.database)
        self._artifacts = ArtifactStore(settings)
        self._busy = threading.Lock()
        self._stopping = threading.Event()
        self._interrupt = threading.Event()

    def work(self, queue: queues.Queue) -> None:
        """Runs the jobs that wait, in the database's order, whichever of them the wake-up was sent for."""
        while not self._stopping.is_set():
            with self._busy:
                try:
                    attempt = attempts.claim(self._database, queue, toolchain.fingerprint(self._settings))
                    if attempt is None:
                        return
                    pipeline.run(attempt, self._settings, self._artifacts, self._interrupt)
                except StoreFault as fault:
                    log.warning("%s", fault.for_operators)
                    return  # Housekeeping queues the job again, and wakes a worker.

    def tidy_for_ever(self) -> None:
        while True:
            with suppress(OSError):
                scratch.sweep(self._settings.scratch)
            with suppress(StoreFault):
                fleet.announce_toolchain(self._database, toolchain.fingerprint(self._settings))
            with suppress(OSError):
                (self._settings.data_dir / "worker-alive").touch()  # For a container's health check.
            time.sleep(self._settings.silence_seconds / 4)

    def drain(self) -> None:
        """Exits once the job in hand has ended."""
        self._stopping.set()
        with self._busy:
            os._exit(0)

    def stop_with_parent(self) -> None:
        """The pool closes our stdin to stop us at once, and so does its death."""
        os.read(0, 1)
        self._interrupt.set()
        self.drain()


def main(queue: queues.Queue) -> None:
    settings = Settings()
    logs.configure(settings)
    worker = Worker(settings)
    for chore in (worker.stop_with_parent, worker.tidy_for_ever):
        threading.Thread(target=chore, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=worker.drain).start())

    app = queues.celery_app(settings)

    @app.task(name=queues.WAKE_TASK)
    def wake(queue: queues.Queue) -> None:
        worker.work(queue)

    # The solo pool, since Celery's others acknowledge up to two seconds late on a transport that polls.
    app.WorkController(pool_cls="solo", concurrency=1, queues=[queue], without_mingle=True).start()


if __name__ == "__main__":
    main(cast(queues.Queue, sys.argv[1]))
