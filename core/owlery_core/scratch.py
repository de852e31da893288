"""Scratch folders: filled from memory, read back without following links, and never left behind."""

import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from owlery_core import disks

_PREFIX = "scratch-"
_WHAT = "the scratch folder"


@contextmanager
def locked(path: Path, operation: int = fcntl.LOCK_EX) -> Iterator[None]:
    """The kernel drops the lock when its process dies, however it dies."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, operation)
        yield
    finally:
        os.close(descriptor)


def require_room(parent: Path) -> None:
    disks.require_room(parent, _WHAT)


def probe(parent: Path) -> None:
    disks.probe(parent, _WHAT)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    require_room(parent)
    with disks.writing(_WHAT), locked(parent):  # Keeps `sweep` away until the new folder has its own lock.
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
        in_use = os.open(folder, os.O_RDONLY)
        fcntl.flock(in_use, fcntl.LOCK_EX)
    try:
        yield folder
    except OSError:
        probe(parent)
        raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(in_use)


def sweep(parent: Path) -> None:
    """Removes the folders of processes that were killed."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with (
            suppress(BlockingIOError, FileNotFoundError),
            locked(parent),
            locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB),
        ):
            shutil.rmtree(folder, ignore_errors=True)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def read_files(folder: Path) -> dict[str, bytes]:
    """Call it only once the sandbox has gone, when nothing can swap a file for a link."""
    files = {}
    waiting = [folder]
    while waiting:
        path = waiting.pop()
        mode = path.lstat().st_mode
        if stat.S_ISDIR(mode):
            waiting += path.iterdir()
        elif stat.S_ISREG(mode):
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
        else:
            raise OSError(f"a stage left {path.name!r}, which is neither a file nor a folder")
    return dict(sorted(files.items()))


def disk_usage(folder: Path) -> int:
    total = 0
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            with suppress(OSError):
                total += max(os.lstat(f"{parent}/{name}").st_size, 4096)
    return total
