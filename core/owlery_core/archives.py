"""The files of a zip or tar archive, and archives that are the same bytes for the same files."""

import gzip
import io
import lzma
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from owlery_core import sources
from owlery_core.errors import Invalid, TooLarge
from owlery_core.settings import MIB

MAX_UNPACKED_BYTES = 64 * MIB
MAX_MEMBERS = 10_000
DAMAGED = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, OSError, EOFError, ValueError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800

Member = Callable[[int], bytes]
"""Unpacks a file, up to so many bytes."""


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
    found = {name: member(MAX_UNPACKED_BYTES) for name, member in _tar_members(data) if member}
    files = {name.partition("/")[2]: content for name, content in found.items()}
    folder = next(iter(found), "").partition("/")[0]
    if folder in ("", ".", "..") or _tar(folder, files) != _decompressed(data):
        raise tarfile.TarError("it holds more than one folder of plain files")
    return files


def members(data: bytes) -> dict[str, Member | None]:
    """An upload's files by their paths, with `None` for a link or a device. No file is unpacked yet."""
    found: dict[str, Member | None] = {}
    with _readable():
        for count, (written, member) in enumerate(_zip_members(data) if data[:2] == b"PK" else _tar_members(data)):
            if count >= MAX_MEMBERS:
                raise TooLarge(f"The archive has more than the limit of {MAX_MEMBERS} entries.")
            name = re.sub(r"^(\./)+", "", written)
            try:
                sources.check_path(name)
            except Invalid:
                if sources.is_source(name):
                    raise
                continue
            found[name] = _twice(name) if name in found else member
    return found


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (*DAMAGED, RuntimeError, OverflowError, IndexError):  # tarfile lets these out of a damaged header.
        raise Invalid(
            "The upload is not a readable zip, tar or tar.gz archive. It may be damaged: pack it again."
        ) from None


def _twice(name: str) -> Member:
    def refuse(_: int) -> bytes:
        raise Invalid(f"The archive holds {name!r} twice.")

    return refuse


def _zip_members(data: bytes) -> Iterator[tuple[str, Member | None]]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    for member in archive.infolist():
        is_link = member.external_attr >> 28 == 0xA
        yield _zip_name(member), None if is_link else partial(_unzip, archive, member)


def _zip_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # Many tools write UTF-8 and leave the flag out.
            name = name.encode("cp437").decode()
    # PowerShell writes backslashes, and macOS takes the accents off their letters.
    return unicodedata.normalize("NFC", name.replace("\\", "/"))


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo, most: int) -> bytes:
    if member.flag_bits & _ENCRYPTED:
        raise Invalid("The zip has a password. Pack the project again without one.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods with no bound on memory.
        raise Invalid(f"{member.filename!r} in the zip is compressed with a method other than deflate.")
    with _readable(), archive.open(member) as file:
        return file.read(most)


def _decompressed(data: bytes) -> bytes:
    if data[:2] == b"\x1f\x8b":
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)
    if len(data) > MAX_UNPACKED_BYTES:
        raise TooLarge(f"The archive unpacks to more than the limit of {MAX_UNPACKED_BYTES // MIB} MiB.")
    return data


def _tar_members(data: bytes) -> Iterator[tuple[str, Member | None]]:
    with tarfile.open(fileobj=io.BytesIO(_decompressed(data)), mode="r:") as archive:
        for member in archive:
            if not member.isdir():
                file = archive.extractfile(member) if member.isreg() else None
                yield member.name, partial(_untar, file) if file else None


def _untar(file: IO[bytes], most: int) -> bytes:
    with _readable():
        return file.read(most)
