"""What a project may hold."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from owlery_core.errors import Invalid, TooLarge
from owlery_core.settings import MIB

MAX_FILES = 200
MAX_BYTES = 4 * MIB
MAX_PATH_BYTES = 240
MANIFEST = "Owl.toml"

_FORBIDDEN_IN_PATH = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")


@dataclass(frozen=True)
class Program:
    """Sources that are safe to write to a folder, and an entry that is among them."""

    files: dict[str, str]
    entry: str

    def lines_of(self, path: str) -> list[str]:
        return re.split(r"\r\n|\r|\n", self.files.get(path, "").removeprefix("\ufeff"))


def is_source(path: str) -> bool:
    """Also a manifest that is misnamed, of which `owl` must hear."""
    return path.endswith((".owl", ".owli")) or path.rpartition("/")[2].lower() in ("owl.toml", "owl.toml.txt")


def check_path(path: str) -> None:
    shown = repr(path[:100])
    if _FORBIDDEN_IN_PATH.search(path):
        raise Invalid(f"The file name {shown} has a backslash or a control character. Separate folders with '/'.")
    if path.startswith("/"):
        raise Invalid(f"The file name {shown} is an absolute path. Name files from the project's folder.")
    if {"", ".", ".."} & set(path.split("/")):
        raise Invalid(f"The file name {shown} has an empty, '.' or '..' part. Name files from the project's folder.")
    if len(path.encode()) > MAX_PATH_BYTES:
        raise Invalid(f"The file name {shown} is longer than the limit of {MAX_PATH_BYTES} bytes.")


def check_totals(count: int, size: int) -> None:
    if count > MAX_FILES:
        raise TooLarge(f"The project has more than the limit of {MAX_FILES} files.")
    if size > MAX_BYTES:
        raise TooLarge(f"The project is larger than the limit of {MAX_BYTES // MIB} MiB.")


def measure(files: Mapping[str, str]) -> int:
    """Refuses bad names and whatever is past the limits; returns the size in bytes."""
    check_totals(len(files), 0)
    size = 0
    for path, text in files.items():
        check_path(path)
        if folder := next((str(up) for up in PurePosixPath(path).parents if str(up) in files), None):
            raise Invalid(f"{folder!r} is both a file and the folder of {path!r}.")
        try:
            size += len(text.encode())
        except UnicodeEncodeError:
            raise Invalid(f"{path!r} is not valid Unicode: it has an unpaired surrogate.") from None
    check_totals(len(files), size)
    return size


def decode(path: str, data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Invalid(f"{path!r} is not UTF-8 (line {line}). Save it again as UTF-8.") from None


def check_entry(entry: str, paths: Container[str]) -> None:
    check_path(entry)
    if entry not in paths:
        raise Invalid(f"The entry file {entry!r} is not among the project's files.")


def project_name(folder: str) -> str | None:
    """A folder's name, as a request can carry it."""
    return _FORBIDDEN_IN_PATH.sub(" ", folder)[:200] or None
