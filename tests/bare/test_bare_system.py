"""`make run` as a plain user of a Debian that has only make, sudo, Rust and Node.js."""

import fcntl
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.client import Client
from support.deployment import CHECKOUT
from support.programs import SEALED

LOCKS = ("var/lib/apt/lists/lock", "var/cache/apt/archives/lock")


@pytest.fixture(scope="module")
def root():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        root = Path(name)
        root.chmod(0o755)
        subprocess.run(["debootstrap", "--variant=minbase", "--include=make,sudo", "bookworm", root], check=True)
        subprocess.run(["chroot", root, "useradd", "--create-home", "user"], check=True)
        (root / "etc/sudoers.d/user").write_text("user ALL=NOPASSWD: ALL\n")
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for path in subprocess.check_output(listing, cwd=CHECKOUT, text=True).split("\0"):
            if (CHECKOUT / path).is_file():
                copy = root / "home/user/owlery" / path
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(CHECKOUT / path, copy)
        subprocess.run(["chroot", root, "chown", "-R", "user:", "/home/user"], check=True)
        yield root


@contextmanager
def make_run(root, **variables):
    command = [Path(__file__).with_name("enter"), root, "make", "run", "PORT=0"]
    pipe = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | variables, **pipe) as process:
        try:
            yield process
        finally:
            process.kill()


def until(process, pattern):
    for line in process.stdout:
        print(line, end="")
        if found := re.search(pattern, line):
            return found
    pytest.fail(f"`make run` ended before it printed {pattern!r}")


def test_it_waits_for_the_package_locks_and_tries_the_sandbox_before_it_builds(root):
    lists, archives = ((root / lock).open("w") for lock in LOCKS)
    for lock in (lists, archives):
        fcntl.lockf(lock, fcntl.LOCK_EX)
    with make_run(root, AS_CHROOT="yes") as process:
        for lock, name in zip((lists, archives), LOCKS, strict=True):
            until(process, f"Waiting .*{name}")
            lock.close()
        until(process, "The sandbox does not start .*user namespaces")
        assert process.wait() != 0
    assert not any((root / "home/user/owlery" / built).exists() for built in (".venv", "toolchain/target"))


def test_it_serves_the_ide_and_builds_a_crate(root):
    with make_run(root) as process, Client(until(process, r"Owlery is at (\S+)")[1]) as client:
        assert "<script" in client.get(f"{client.url}/").text
        job = client.run(SEALED, "build")
        assert job["status"] == "succeeded", job
        assert client.artifact(job["id"], "crate.tar.gz")
