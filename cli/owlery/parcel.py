"""Packs whatever `owl` might open in reading a project, since a CI client has no `owl` to ask.

Nothing is decided here. The `owl` that gets the parcel finds the entry and `Owl.toml`, and takes what it needs.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from owlery_core import archives, sources

_CRATE_MARK = "owl-map.json"
_ENTRY = re.compile(rb"""^(?:\xef\xbb\xbf)?[ \t]*["']?entry["']?[ \t]*=[ \t]*["']+([^"'\0\n]+)""", re.MULTILINE)
_TOKEN = re.compile(rb"""/\*|//[^\r\n]*|"[^"]*"|[\w'?]+|[!-~]""")
_COMMENT_EDGE = re.compile(rb"/\*|\*/")


@dataclass(frozen=True)
class Parcel:
    archive: bytes
    start: str
    """Where the file or folder that the user named lies in the archive."""
    base: Path
    """The folder that the archive's paths start from."""


def pack(target: Path) -> Parcel:
    target = target.resolve() if target.is_dir() else target.parent.resolve() / target.name
    home = target if target.is_dir() else target.parent
    waiting = [file for folder in (home, *home.parents) for file in _manifests_in(folder)]
    waiting += _below(target) if target.is_dir() else [target]
    files: dict[Path, bytes] = {}
    entries: set[Path] = set()
    included: set[str] = set()
    folders: set[Path] = set()
    while waiting:
        for path in waiting:
            with path.open("rb") as file:
                files[path] = file.read(0 if path.name == _CRATE_MARK else sources.MAX_BYTES + 1)
            if path.name == sources.MANIFEST:
                entries |= _near([path.parent], map(os.fsdecode, _ENTRY.findall(files[path])))
            else:
                included.update(_includes(files[path]))
                folders.add(path.parent)
        named = entries | _near(folders, included)
        waiting = [path for path in named - files.keys() if os.path.isfile(path)]  # noqa: PTH113 - it never raises
    base = Path(os.path.commonpath([home, *files]))
    files.setdefault(home / ".empty", b"")  # An archive's folder exists only by its files.
    archive = archives.pack(".", {path.relative_to(base).as_posix(): data for path, data in files.items()})
    return Parcel(archive, "/".join(target.relative_to(base).parts), base)


def _includes(text: bytes) -> Iterator[str]:
    """A file that only a comment names, such as a real key's, must stay on this machine."""
    position, previous = 0, b""
    while token := _TOKEN.search(text, position):
        position = _past_comment(text, token.start()) if token[0] == b"/*" else token.end()
        if not token[0].startswith((b"/*", b"//")):
            if previous == b"include" and token[0].startswith(b'"'):
                yield os.fsdecode(token[0][1:-1])
            previous = token[0]


def _past_comment(text: bytes, start: int) -> int:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(text, start):
        depth += 1 if edge[0] == b"/*" else -1
        if depth == 0:
            return edge.end()
    return len(text)


def _near(folders: Iterable[Path], names: Iterable[str]) -> set[Path]:
    relative = [name for name in names if not name.startswith("/")]
    return {Path(os.path.normpath(folder / name)) for folder in folders for name in relative}


def _is_file(path: Path) -> bool:
    """A link that leads nowhere counts, and fails to open: to pass over it could make another file the entry."""
    return path.is_file() or not (path.exists() or path.name.startswith("."))


def _manifests_in(folder: Path) -> list[Path]:
    return [path for path in folder.glob("[Oo][Ww][Ll].[Tt]*") if sources.is_source(path.name) and _is_file(path)]


def _below(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        programs = (Path(parent, name) for name in names if name.endswith(".owl") or name == _CRATE_MARK)
        found += [*filter(_is_file, programs), *_manifests_in(Path(parent))]
    return found
