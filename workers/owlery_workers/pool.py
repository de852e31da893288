"""Starts worker processes, replaces those that die, and stops them all."""

import logging
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from owlery_core import attestation, sandbox, toolchain
from owlery_core.queues import Queue, create_embedded
from owlery_core.scratch import scratch_folder, sweep
from owlery_core.settings import Settings
from owlery_core.store import fleet
from owlery_core.store.database import Database

_GIVE_BACK_SECONDS = 10

log = logging.getLogger(__name__)


class Pool:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._environment = {**os.environ, "OWLERY_DATA_DIR": str(settings.data_dir.resolve())}
        counts: dict[Queue, int] = {"check": settings.check_slots, "build": settings.build_slots}
        self._queues = [queue for queue, count in counts.items() for _ in range(count)]
        if self._queues:
            sweep(settings.scratch)  # What a killed worker left may be what fills the disk.
            with scratch_folder(settings.scratch) as scratch:
                sandbox.probe(scratch, settings)
            create_embedded(settings)
            key = attestation.signing_key(settings.signing_key)
            fleet.announce_key(database, attestation.public_pem(key.public_key()))
            fleet.announce_toolchain(database, toolchain.fingerprint(settings))
        self._processes = [self._start(queue) for queue in self._queues]
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._replace_the_dead, daemon=True)
        self._keeper.start()

    def _start(self, queue: Queue) -> subprocess.Popen[bytes]:
        # In a session of its own, so that Ctrl-C reaches only this process, which then stops it in good order.
        command = [sys.executable, "-P", "-m", "owlery_workers", queue]
        return subprocess.Popen(command, env=self._environment, stdin=subprocess.PIPE, start_new_session=True)

    def _replace_the_dead(self) -> None:
        while not self._stopping.wait(0.5):
            for index, process in enumerate(self._processes):
                if process.poll() is not None:
                    log.warning("A worker exited with status %d; starting another", process.returncode)
                    process.communicate()
                    self._processes[index] = self._start(self._queues[index])

    def stop(self, drain_seconds: float = 0) -> None:
        """Jobs get `drain_seconds` to end. Those that do not are given back to the queue."""
        self._stopping.set()
        self._keeper.join()
        try:
            for process in self._processes:
                process.terminate()
            self._wait(drain_seconds)
        finally:
            for process in self._processes:
                assert process.stdin
                process.stdin.close()
            self._wait(_GIVE_BACK_SECONDS)
            for process in self._processes:
                process.kill()
                process.wait()

    def _wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        with suppress(subprocess.TimeoutExpired):
            for process in self._processes:
                process.wait(max(0, deadline - time.monotonic()))
