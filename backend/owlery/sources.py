"""What a project may hold, and which of its files is the entry."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from owlery.errors import Invalid, TooLarge
from owlery.settings import MIB

MAX_FILES = 200
MAX_BYTES = 4 * MIB
MAX_PATH_BYTES = 240
MANIFEST = "Owl.toml"

_FORBIDDEN_IN_PATH = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")
_INCLUDE = re.compile(r'\binclude\s*"([^"\x00\n]+)"')


@dataclass(frozen=True)
class Program:
    """Sources that are safe to write to a folder, and an entry that is among them."""

    files: dict[str, str]
    entry: str

    def lines_of(self, path: str) -> list[str]:
        return re.split(r"\r\n|\r|\n", self.files.get(path, "").removeprefix("\ufeff"))


def is_source(path: str) -> bool:
    return path.endswith((".owl", ".owli")) or PurePosixPath(path).name == MANIFEST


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


def program(files: Mapping[str, str], entry: str | None) -> Program:
    """Keeps only Owl's files, so that no Rust or Cargo file of a user's ever reaches a stage."""
    measure(files)
    sources = {path: text for path, text in sorted(files.items()) if is_source(path)}
    entry = _default_entry(sources) if entry is None else entry
    check_path(entry)
    if not entry.endswith(".owl"):
        raise Invalid(f"The entry file {entry!r} is not an .owl file.")
    if entry not in sources:
        raise Invalid(f"The entry file {entry!r} is not among the project's files.")
    return Program(sources, entry)


def _default_entry(sources: Mapping[str, str]) -> str:
    try:
        manifest = tomllib.loads(sources.get(MANIFEST, "").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{MANIFEST} is not valid TOML: {error}.") from None
    if "entry" in manifest:
        if not isinstance(manifest["entry"], str):
            raise Invalid(f'`entry` in {MANIFEST} must be a file name, as in entry = "main.owl".')
        return manifest["entry"].removeprefix("./")
    candidates = [path for path in sources if path.endswith(".owl")]
    if "main.owl" in candidates:
        return "main.owl"
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise Invalid("The project has no .owl file.")
    raise Invalid(f"The project has several .owl files and no main.owl. Name the entry file, or set it in {MANIFEST}.")


def project_name(folder: str) -> str | None:
    """A folder's name, as a request can carry it."""
    return _FORBIDDEN_IN_PATH.sub(" ", folder)[:200] or None


def read_folder(root: Path) -> Program:
    """Every source under `root`, but for those in hidden folders."""
    paths = [path.relative_to(root) for path in root.rglob("*") if is_source(path.name) and path.is_file()]
    names = [path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts)]
    check_totals(len(names), sum((root / name).stat().st_size for name in names))
    return program({name: decode(name, (root / name).read_bytes()) for name in names}, None)


def read_entry(entry: Path) -> tuple[Path, Program]:
    """The project's folder, and `entry` with what it includes: a file may sit among hundreds that it does not use."""
    entry = entry.parent.resolve() / entry.name
    root = next((up for up in entry.parents if (up / MANIFEST).is_file()), entry.parent)
    files: dict[str, str] = {}
    waiting = [root / MANIFEST, entry]
    while waiting:
        path = waiting.pop()
        if not path.is_relative_to(root) or not path.is_file() or not is_source(path.name):
            continue  # The checker says what is wrong with the `include`, and where.
        if (name := path.relative_to(root).as_posix()) not in files:
            check_totals(len(files) + 1, path.stat().st_size)
            files[name] = decode(name, path.read_bytes())
            for included in _INCLUDE.findall(files[name]):
                waiting += [(base / included).resolve() for base in {path.parent, entry.parent}]
    return root, program(files, entry.relative_to(root).as_posix())
