"""`owlery serve` and `owlery worker`."""

import gc
import logging
import signal
import socket
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import uvicorn

from owlery_core import logs, sandbox
from owlery_core.addresses import is_loopback
from owlery_core.errors import Invalid
from owlery_core.settings import MIB, Settings
from owlery_core.sources import MAX_BYTES
from owlery_core.store.database import open_database
from owlery_workers.pool import Pool

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    address = ""

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        gc.freeze()  # A full collection would go through every imported module's objects, while all requests wait.
        print(f"Owlery is at {self.address}", flush=True)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Invalid(f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another with --port.") from error


def _interrupt_on_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)


def serve(settings: Settings, host: str, port: int, *, with_workers: bool) -> None:
    from owlery_api.app import create_app
    from owlery_api.service import Service

    logs.configure(settings)
    _interrupt_on_signals()
    with suppress(KeyboardInterrupt), ExitStack() as cleanup:
        listener = cleanup.enter_context(_listen(host, port))
        address, port = listener.getsockname()[:2]
        on_loopback = is_loopback(address)
        if not sandbox.SUPPORTED:
            if not on_loopback or settings.access != "auto":
                raise Invalid(f"There is no sandbox on {sys.platform}, so Owlery serves only you, on loopback.")
            log.warning("There is no sandbox on %s: stages run with your own rights.", sys.platform)
        service = Service(settings, on_loopback=on_loopback)
        if not service.is_open and settings.access != "anonymous":
            log.info("Callers need a token. Make one with `owlery token create OWNER`.")
        if with_workers:
            cleanup.callback(Pool(settings, service.database).stop)
        else:  # The API reads each submission in a sandbox too.
            with tempfile.TemporaryDirectory() as folder:
                sandbox.probe(Path(folder), settings)
        config = uvicorn.Config(
            create_app(service),
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=5,
            timeout_keep_alive=75,
            ws_max_size=2 * MAX_BYTES + MIB,
        )
        server = _Server(config)
        server.address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        server.run([listener])


def work(settings: Settings) -> None:
    """SIGTERM lets the jobs in hand end. Ctrl-C gives them back to the queue at once."""
    logs.configure(settings)
    if not sandbox.SUPPORTED:
        raise Invalid(f"There is no sandbox on {sys.platform}, so workers run only inside `owlery serve`.")
    pool = Pool(settings, open_database(settings))
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: received.append(number))
    log.info("Workers are ready")
    while not received:
        time.sleep(0.1)
    _interrupt_on_signals()
    with suppress(KeyboardInterrupt):
        pool.stop(settings.drain_seconds if received[0] == signal.SIGTERM else 0)
