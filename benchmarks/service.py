"""The service's figures, from a real `owlery serve` on loopback. With --scaled-out, on Redis, PostgreSQL and S3."""

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
from sqlalchemy import insert, select

from owlery_core import toolchain
from owlery_core.store.tables import jobs
from support.backends import Backends
from support.client import Client
from support.deployment import CHECKOUT, Deployment
from support.programs import SEALED, distinct

JOBS, CLIENTS, STREAMS = 1000, 50, 200
ECHO_SERVER = CHECKOUT.parent / "shared/conformance/programs/success/echo_server.owl"


def report(name: str, value: float, unit: str, limit: float) -> None:
    shown = f"{value:.{0 if value >= 10 or isinstance(value, int) else 2}f} {unit}"
    target = f"under {limit} {unit}" if limit else f"0 {unit}"
    print(f"service: {name}", shown, target, "met" if value < limit or value == 0 else "short", sep="\t", flush=True)


def median_ms(action: Callable[[], object], times: int) -> float:
    samples = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        samples.append(1000 * (time.perf_counter() - started))
    return statistics.median(samples)


def succeed(client: Client, source: str, through: str) -> str:
    job = client.post("/jobs?wait=600", json={"files": {"main.owl": source}, "through": through}).json()
    assert job["status"] == "succeeded", job
    return job["id"]


def submission_to_crate(client: Client) -> None:
    if not ECHO_SERVER.exists():
        print(f"Skipped: {ECHO_SERVER} is not there.")
        return

    def fetch() -> None:
        client.artifact(succeed(client, distinct(ECHO_SERVER.read_text()), "build"), "crate.tar.gz")

    fetch()
    report("echo_server.owl, submission to crate", median_ms(fetch, 5) / 1000, "s", 10)


def latencies(client: Client, folder: Path) -> None:
    succeed(client, SEALED, "check")
    report("repeated submission", median_ms(lambda: succeed(client, SEALED, "check"), 50), "ms", 100)
    (folder / "main.owl").write_text(SEALED)
    command = [toolchain.owl(), "check", "--no-cache", folder / "main.owl"]
    variables = {"OWL_Z3": toolchain.z3()}
    alone = median_ms(lambda: subprocess.run(command, env=variables, capture_output=True, check=True), 30)
    served = median_ms(lambda: succeed(client, distinct(), "check"), 30)
    report("added to a check when idle", served - alone, "ms", 150)


class Load:
    """Each client has a stream open for every job of its own that has not ended, and submits when one does.

    It uses `http.client`, which leaves more of the processors to the server than httpx would.
    """

    def __init__(self, server: Deployment) -> None:
        self._server = server
        self.submissions_ms: list[float] = []
        self.statuses: list[int] = []
        self.memory: list[int] = []
        """The service's resident bytes, each time that a job succeeds."""
        self._processes = [psutil.Process(process.popen.pid) for process in server.processes]
        self._processes += [worker for parent in self._processes for worker in parent.children()]

    def _connect(self) -> closing[http.client.HTTPConnection]:
        return closing(http.client.HTTPConnection("127.0.0.1", self._server.port, timeout=300))

    def _exchange(self, connection: http.client.HTTPConnection, method: str, path: str, body: bytes | None) -> bytes:
        connection.request(method, f"/api/v1{path}", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        self.statuses.append(response.status)
        return response.read()

    def _follow(self, job_id: str) -> None:
        with self._connect() as connection:
            stream = self._exchange(connection, "GET", f"/jobs/{job_id}/events", None)
        if json.loads(stream.rpartition(b"data: ")[2].splitlines()[0])["status"] == "succeeded":
            self.memory.append(sum(process.memory_info().rss for process in self._processes))

    def client(self) -> None:
        room = threading.Semaphore(STREAMS // CLIENTS)
        with self._connect() as connection, ThreadPoolExecutor(STREAMS // CLIENTS) as streams:
            for _ in range(JOBS // CLIENTS):
                body = json.dumps({"files": {"main.owl": distinct()}, "through": "check"}).encode()
                room.acquire()
                started = time.perf_counter()
                job = json.loads(self._exchange(connection, "POST", "/jobs", body))
                self.submissions_ms.append(1000 * (time.perf_counter() - started))
                streams.submit(self._follow, job.get("id")).add_done_callback(lambda _: room.release())


def load(server: Deployment) -> None:
    run, started = Load(server), time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        for _ in range(CLIENTS):
            clients.submit(run.client)
    print(f"{JOBS} checks took {time.perf_counter() - started:.0f} s.")
    report("load, lost", JOBS - len(run.memory), "jobs", 0)
    report("load, 5xx", sum(status >= 500 for status in run.statuses), "answers", 0)
    report("load, submission p95", statistics.quantiles(run.submissions_ms, n=20)[-1], "ms", 200)
    steady = statistics.quantiles(run.submissions_ms[STREAMS:], n=20)[-1]
    print(f"After the opening burst of {STREAMS} submissions, the p95 was {steady:.0f} ms.")
    quarter = len(run.memory) // 4
    early, late = max(run.memory[:quarter]), max(run.memory[-quarter:])
    report("load, peak memory of the last quarter over the first", late / early, "times", 1.1)


def listing(server: Deployment, client: Client) -> None:
    """The stored jobs are copies of a real one's row."""
    job_id = succeed(client, SEALED, "check")
    with server.database.read() as connection:
        row = dict(connection.execute(select(jobs).where(jobs.c.id == job_id)).mappings().one())
    del row["seq"]
    times = []
    for numbers in (range(1, 1000), range(1000, 100_000)):
        with server.database.write() as connection:
            connection.execute(insert(jobs), [{**row, "id": f"{n}", "request_hash": f"{n}"} for n in numbers])
        times.append(median_ms(lambda: client.get("/jobs").raise_for_status(), 200))
    report("listing with 100,000 jobs over 1,000", times[1] / times[0], "times", 1.25)


@contextmanager
def serving(backends: Backends | None) -> Iterator[tuple[Deployment, Client]]:
    with tempfile.TemporaryDirectory() as folder:
        server = Deployment(Path(folder), backends)
        try:
            with Client(server.start().url) as client:
                yield server, client
        finally:
            server.stop()


def main() -> None:
    with ExitStack() as cleanup:
        backends = None
        if "--scaled-out" in sys.argv:
            backends = Backends()
            cleanup.callback(backends.remove)
        with serving(backends) as (server, client):
            latencies(client, server.folder)
            load(server)
            submission_to_crate(client)
        with serving(backends) as (server, client):
            listing(server, client)


if __name__ == "__main__":
    main()
