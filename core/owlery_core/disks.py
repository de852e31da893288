"""Tells a full or read-only disk from other faults. `what` names a folder's contents, since callers get no paths."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from owlery_core.errors import StoreFault
from owlery_core.settings import MIB

_RESERVE_BYTES = MIB
"""With less than this left, a disk counts as full: a write that has just failed may have given its blocks back."""


def full(what: str) -> StoreFault:
    return StoreFault(f"No space left: the disk that holds {what} is full.")


def read_only(what: str) -> StoreFault:
    return StoreFault(f"The disk that holds {what} is read-only.")


@contextmanager
def writing(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise full(what) from error
        if error.errno == errno.EROFS:
            raise read_only(what) from error
        raise StoreFault(f"Owlery cannot write to {what}: {error.strerror}.") from error


def require_room(folder: Path, what: str, size: int = 0) -> None:
    """Makes the folder if it is missing. It writes nothing else, so every request can afford it."""
    with writing(what):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        disk = os.statvfs(folder)
    if disk.f_flag & os.ST_RDONLY:
        raise read_only(what)
    # A file system that does not count its blocks or its files reports a total of 0.
    lacks_blocks = disk.f_blocks and disk.f_bavail * disk.f_frsize < size + _RESERVE_BYTES
    if lacks_blocks or (disk.f_files and not disk.f_favail):
        raise full(what)


def probe(folder: Path, what: str) -> None:
    """Also finds what only a write shows, such as a quota or a missing permission."""
    require_room(folder, what)
    with writing(what), tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        file.write(bytes(4096))
