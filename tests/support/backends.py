"""Real Redis, PostgreSQL and S3 servers on loopback, which a test may stop and start again."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import httpx
import psycopg
import redis
from obstore.store import S3Store

from support.waiting import eventually

PROGRAMS = ("redis-server", "postgres", "initdb", "weed")
ENDS_WITH_US = (shutil.which("setpriv"), "--pdeathsig", "TERM") if sys.platform == "linux" else ()
"""Put before a server's command, so that a test run which is killed leaves none behind."""


def free_ports(number):
    """Below the range that the kernel gives to clients, so that a port is still free when its server restarts."""
    ports = []
    with ExitStack() as held:
        while len(ports) < number:
            port = 10_000 + secrets.randbelow(20_000)
            try:
                held.enter_context(socket.create_server(("127.0.0.1", port)))
            except OSError:
                continue
            ports.append(port)
    return ports


class Backend:
    user = None
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="owlery-backend-"))
        [self.port] = free_ports(1)
        self.process = None

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*ENDS_WITH_US, *map(str, self.command())],
                cwd=self.folder,
                env={"PATH": os.environ["PATH"], **self.variables()},
                user=self.user,
                stdout=log,
                stderr=log,
            )
        eventually(self._is_up)
        return self

    def variables(self):
        return {}

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return self.answers()
        except (redis.ConnectionError, psycopg.OperationalError, httpx.TransportError):
            return False

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def remove(self):
        if self.process:
            self.stop()
        shutil.rmtree(self.folder)


class Redis(Backend):
    """It keeps nothing on disk, so it restarts empty."""

    _numbers = count()

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", "", "--databases", 1000]

    def answers(self):
        with redis.Redis("127.0.0.1", self.port) as client:
            return client.ping()

    def fresh_url(self):
        return f"redis://127.0.0.1:{self.port}/{next(self._numbers)}"


class Postgres(Backend):
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    stop_signal = signal.SIGQUIT  # As in a crash: no checkpoint, and recovery at the next start.

    def __init__(self):
        super().__init__()
        if self.user:
            shutil.chown(self.folder, self.user)
        command = ["initdb", "--no-sync", "--auth=trust", "--username=owlery", "--encoding=UTF8", "--locale=C", "data"]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        return ["postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]

    def _url(self, database):
        return f"postgresql://owlery@127.0.0.1:{self.port}/{database}"

    def answers(self):
        psycopg.connect(self._url("postgres")).close()
        return True

    def fresh_url(self):
        name = f"owlery_{secrets.token_hex(4)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)


class S3(Backend):
    """SeaweedFS."""

    def __init__(self):
        super().__init__()
        self._credentials = {"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16)}
        names = [f"{part}.port{kind}" for part in ("s3", "filer", "master", "volume") for kind in ("", ".grpc")]
        self._ports = dict(zip(names, free_ports(len(names)), strict=True))

    def command(self):
        options = {
            **self._ports,
            "dir": self.folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.peers": "none",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 100,
            "volume.minFreeSpace": "0",
            "filer.localSocket": self.folder / "filer.sock",
            "s3": "true",
            "s3.localSocket": self.folder / "s3.sock",
            "s3.port.iceberg": 0,
        }
        return ["weed", "server", *(f"-{name}={value}" for name, value in options.items())]

    def variables(self):
        return self._credentials

    def _url(self, part):
        return f"http://127.0.0.1:{self._ports[f'{part}.port']}"

    def answers(self):
        """A bucket is a folder of the filer's, and storing a file there makes it."""
        httpx.get(self._url("s3"))
        return httpx.put(f"{self._url('filer')}/buckets/owlery/ready", content=b"yes", timeout=60).is_success

    def client_variables(self):
        return {**self._credentials, "AWS_ENDPOINT": self._url("s3")}

    def store(self, url):
        credentials = {name.lower(): value for name, value in self._credentials.items()}
        return S3Store.from_url(url, endpoint=self._url("s3"), client_options={"allow_http": True}, **credentials)


class Backends:
    def __init__(self):
        with ExitStack() as cleanup:
            self.redis, self.postgres, self.s3 = backends = Redis(), Postgres(), S3()
            for backend in backends:
                cleanup.callback(backend.remove)
            for backend in backends:
                backend.start()
            self.remove = cleanup.pop_all().close

    def fresh_variables(self):
        """Settings for a service with empty stores."""
        return {
            "OWLERY_BROKER_URL": self.redis.fresh_url(),
            "OWLERY_DATABASE_URL": self.postgres.fresh_url(),
            "OWLERY_ARTIFACTS_URL": f"s3://owlery/{secrets.token_hex(4)}",
            **self.s3.client_variables(),
        }
