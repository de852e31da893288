"""Projects that arrive as zip or tar files, and archives that are the same bytes for the same files."""

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from owlery import sources
from owlery.errors import Invalid, TooLarge
from owlery.settings import MIB

MAX_UNPACKED_BYTES = 64 * MIB
MAX_MEMBERS = 10_000
DAMAGED = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, OSError, EOFError, ValueError)


def pack(folder: str, files: Mapping[str, bytes]) -> bytes:
    """A tar.gz with one top folder, and no trace of the time or the machine.

    Cargo cannot tell a change from these files' times, so each Cargo.toml of a crate holds a hash of its package.
    """
    return gzip.compress(_tar(folder, files), compresslevel=6, mtime=0)


def _tar(folder: str, files: Mapping[str, bytes]) -> bytes:
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w") as archive:
        for path, data in sorted(files.items()):
            member = tarfile.TarInfo(f"{folder}/{path}")
            member.size = len(data)
            member.mtime = 1_000_000_000  # Some tools take a time near 0 for damage.
            archive.addfile(member, io.BytesIO(data))
    return plain.getvalue()


def unpack(data: bytes) -> dict[str, bytes]:
    """The files of an archive that `pack` made. In any other, `tar` could find more than these: a link, a twin."""
    members = {name: content.read() for name, content in _tar_members(data) if content}
    files = {name.partition("/")[2]: content for name, content in members.items()}
    folder = next(iter(members), "").partition("/")[0]
    if folder in ("", ".", "..") or _tar(folder, files) != _decompressed(data):
        raise tarfile.TarError("it holds more than one folder of plain files")
    return files


@dataclass(frozen=True)
class Upload:
    files: dict[str, str]
    folder: str
    """The name of the folder that they all sat in, if there was one."""


def read_project(data: bytes) -> Upload:
    """The Owl files of an uploaded archive, without the folder that they all sit in."""
    files: dict[str, str] = {}
    size = 0
    try:
        for count, (name, content) in enumerate(_zip_members(data) if data[:2] == b"PK" else _tar_members(data)):
            if count >= MAX_MEMBERS:
                raise TooLarge(f"The archive has more than the limit of {MAX_MEMBERS} entries.")
            name = name.removeprefix("./")
            if not sources.is_source(name):
                continue
            sources.check_path(name)
            if any(part.startswith(".") for part in name.split("/")):
                continue  # Such as the `._main.owl` that macOS adds.
            if content is None:
                raise Invalid(f"{name!r} in the archive is a link or a device, not a file.")
            if name in files:
                raise Invalid(f"The archive holds {name!r} twice.")
            raw = content.read(sources.MAX_BYTES + 1)
            size += len(raw)
            sources.check_totals(len(files) + 1, size)
            files[name] = sources.decode(name, raw)
    except (*DAMAGED, RuntimeError) as error:
        raise Invalid(f"The upload is not a readable zip, tar or tar.gz archive: {error}.") from None
    folder = ""
    while len({PurePosixPath(name).parts[0] for name in files}) == 1 and all("/" in name for name in files):
        folder = next(iter(files)).partition("/")[0]
        files = {name.partition("/")[2]: text for name, text in files.items()}
    return Upload(files, folder)


def _zip_members(data: bytes) -> Iterator[tuple[str, IO[bytes] | None]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # Python unpacks the other methods with no bound on memory.
                raise Invalid(f"{member.filename!r} in the zip is compressed with a method other than deflate.")
            is_link = member.external_attr >> 28 == 0xA
            # Windows PowerShell writes backslashes.
            yield member.filename.replace("\\", "/"), None if is_link else archive.open(member)


def _decompressed(data: bytes) -> bytes:
    if data[:2] == b"\x1f\x8b":
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)
    if len(data) > MAX_UNPACKED_BYTES:
        raise TooLarge(f"The archive unpacks to more than the limit of {MAX_UNPACKED_BYTES // MIB} MiB.")
    return data


def _tar_members(data: bytes) -> Iterator[tuple[str, IO[bytes] | None]]:
    with tarfile.open(fileobj=io.BytesIO(_decompressed(data)), mode="r:") as archive:
        for member in archive:
            if not member.isdir():
                yield member.name, archive.extractfile(member) if member.isreg() else None
