"""One attempt's line to the database: its events, its heartbeat, and word that it must stop."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from owlery_core.errors import StoreFault
from owlery_core.schemas import Event, FinalStatus, LogEvent, Progress, StageName
from owlery_core.settings import Settings
from owlery_core.store.attempts import Attempt, Superseded

_CANCEL_POLL_SECONDS = 0.2
_LOG_LINES_PER_EVENT = 500
_LOG_LINE_CHARACTERS = 2000

log = logging.getLogger(__name__)


class Cancelled(Exception):
    """By the job's owner."""


class Interrupted(Exception):
    """The worker is stopping, and gives the job back."""


class Reporter:
    def __init__(self, attempt: Attempt, settings: Settings, interrupt: threading.Event) -> None:
        self.progress = Progress.before(attempt.through)
        self._attempt, self._settings, self._interrupt = attempt, settings, interrupt
        self._unsent: list[Event] = []
        self._stop: Exception | None = None
        self._give_up_at: float | None = None

    def emit(self, event: Event) -> None:
        self._unsent.append(event)

    def log(self, stage: StageName, line: str) -> None:
        last = self._unsent[-1] if self._unsent else None
        if not isinstance(last, LogEvent) or len(last.lines) >= _LOG_LINES_PER_EVENT:
            self.emit(last := LogEvent(stage=stage, lines=[]))
        last.lines.append(line[:_LOG_LINE_CHARACTERS])

    def raise_if_stopped(self) -> None:
        if self._stop:
            raise self._stop
        if self._interrupt.is_set():
            raise Interrupted

    def tick(self) -> None:
        """Sends what has gathered since the last call."""
        self.raise_if_stopped()
        if self._unsent:
            self._persist(lambda: self._attempt.record(self._unsent, self.progress))
            self._unsent = []

    def finish(self, status: FinalStatus, error: str | None) -> None:
        self._persist(lambda: self._attempt.finish(self._unsent, self.progress, status, error))

    def release(self) -> None:
        self._persist(self._attempt.release)

    def _persist(self, write: Callable[[], None]) -> None:
        """Rides out a restart of the database. After a longer silence the job is due to go to another worker."""
        while True:
            try:
                write()
            except StoreFault as fault:
                if self._give_up_at is None:
                    log.warning("%s Trying again.", fault.for_operators)
                    self._give_up_at = time.monotonic() + self._settings.silence_seconds
                elif time.monotonic() > self._give_up_at:
                    raise
                time.sleep(0.5)
            else:
                self._give_up_at = None
                return

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        done = threading.Event()
        threading.Thread(target=self._beat_until, args=(done,), daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _beat_until(self, done: threading.Event) -> None:
        beaten = time.monotonic()
        while not done.wait(_CANCEL_POLL_SECONDS):
            try:
                with suppress(StoreFault):
                    if self._attempt.is_cancelled():
                        self._stop = Cancelled()
                    if time.monotonic() - beaten > self._settings.silence_seconds / 8:
                        self._attempt.beat()
                        beaten = time.monotonic()
            except Superseded as error:
                self._stop = error
                return
