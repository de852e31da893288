"""Owlery's real processes, on a data folder of their own."""

import os
import secrets
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from obstore.store import LocalStore

from owlery_core.settings import Settings
from owlery_core.store import owners
from owlery_core.store.database import Database
from support.backends import ENDS_WITH_US, free_ports
from support.client import Client
from support.waiting import PATIENCE, eventually

CHECKOUT = Path(__file__).parents[2]
OWLERY = Path(sys.executable).parent / "owlery"


def clean_environment():
    """With none of the developer's stores or credentials, but with their choice of tools."""
    tools = ("OWLERY_OWL", "OWLERY_VERUS_MOUNTS", "OWLERY_CACHE_DIR")
    return {
        name: value for name, value in os.environ.items() if name in tools or not name.startswith(("OWLERY_", "AWS_"))
    }


def owlery(*arguments, variables=None, program=OWLERY, **options):
    environment = {**clean_environment(), **(variables or {})}
    command = [program, *map(str, arguments)]
    return subprocess.run(
        [*ENDS_WITH_US, *command], env=environment, capture_output=True, text=True, timeout=10 * PATIENCE, **options
    )


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Process:
    def __init__(self, command, environment, log, ready):
        self._log = log
        with log.open("w") as file:
            self.popen = subprocess.Popen(
                command, env=environment, cwd=log.parent, stdout=file, stderr=file, start_new_session=True
            )
        eventually(lambda: ready in self.log or self.popen.poll() is not None)
        assert ready in self.log, self.log

    @property
    def log(self):
        return self._log.read_text()

    def descendants(self):
        return psutil.Process(self.popen.pid).children(recursive=True) if self.popen.poll() is None else []

    def stop(self, number=signal.SIGINT):
        self.popen.send_signal(number)
        return self.popen.wait(PATIENCE)


class Deployment:
    """With `backends` it is scaled out: the API and the workers are then apart."""

    def __init__(self, folder, backends=None, variables=None, program=OWLERY, **settings):
        self.folder, self.backends, self.program = folder, backends, program
        self.data = folder / "data"
        self.variables = {
            **(backends.fresh_variables() if backends else {}),
            "OWLERY_DATA_DIR": str(self.data),
            **{f"OWLERY_{name.upper()}": str(value) for name, value in settings.items()},
            **(variables or {}),
        }
        self.processes = []
        self._database = None
        [self.port] = free_ports(1)
        self.url = f"http://127.0.0.1:{self.port}"

    def _spawn(self, arguments, ready, prefix=()):
        log = self.folder / f"{len(self.processes)}-{arguments[0]}.log"
        self.processes.append(
            Process(
                [*prefix, *ENDS_WITH_US, self.program, *arguments], clean_environment() | self.variables, log, ready
            )
        )
        return self.processes[-1]

    def start_api(self, port=None, workers=False, prefix=()):
        options = ["--port", str(port or self.port), "--workers" if workers else "--no-workers"]
        return self._spawn(["serve", *options], "Owlery is at", prefix)

    def start_workers(self, *prefix):
        return self._spawn(["worker"], "Workers are ready", prefix)

    def start(self):
        self.api = self.start_api(workers=not self.backends)
        self.pool = self.start_workers() if self.backends else self.api
        return self

    def stop(self):
        for process in reversed(self.processes):
            process.stop()
        if self._database:
            self._database.engine.dispose()

    def command(self, *arguments):
        return owlery(*arguments, variables=self.variables, program=self.program)

    @property
    def database(self):
        settings = Settings(data_dir=self.data, database_url=self.variables.get("OWLERY_DATABASE_URL"))
        self._database = self._database or Database(settings.database)
        return self._database

    def new_owner(self, url=None):
        return Client(url or self.url, owners.create_token(self.database, f"owner-{secrets.token_hex(4)}"))

    def sandboxed(self):
        """The processes of every sandbox that is running, but for the API's long-lived `owl files`."""
        found = []
        for process in (child for parent in self.processes for child in parent.descendants()):
            with suppress(psutil.Error):
                if process.name() == "bwrap" and is_alive(process) and process.cmdline()[-1:] not in ([], ["files"]):
                    found += [process, *process.children(recursive=True)]
        return found

    @property
    def object_store(self):
        if self.backends:
            return self.backends.s3.store(self.variables["OWLERY_ARTIFACTS_URL"])
        return LocalStore(self.data / "artifacts")

    def stored_artifacts(self):
        return [item["path"] for item in self.object_store.list().collect()]

    def scratch_folders(self):
        return list(Path(self.variables.get("OWLERY_SCRATCH_DIR", self.data / "scratch")).glob("*"))
