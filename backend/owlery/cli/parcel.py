"""Packs whatever `owl` might open in reading a project, since a CI client has no `owl` to ask.

Nothing is decided here. The `owl` that gets the parcel finds the entry and `Owl.toml`, and takes what it needs.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from owlery import archives, sources

_CRATE_MARK = "owl-map.json"
_QUOTED_PATH = re.compile(rb"""\binclude\b(?=[^"]*"([^"\0\n]+)")|\bentry\b(?=["']?\s*=\s*["']+([^"'\0\n]+))""")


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
    named: set[str] = set()
    while waiting:
        for path in waiting:
            with path.open("rb") as file:
                files[path] = file.read(0 if path.name == _CRATE_MARK else sources.MAX_BYTES + 1)
            named |= {os.fsdecode(include or entry) for include, entry in _QUOTED_PATH.findall(files[path])}
        folders = {path.parent for path in files}
        near = {Path(os.path.normpath(folder / name)) for folder in folders for name in named if name[0] != "/"}
        waiting = [path for path in near - files.keys() if os.path.isfile(path)]  # noqa: PTH113 - it never raises
    base = Path(os.path.commonpath([home, *files]))
    files.setdefault(home / ".empty", b"")  # An archive's folder exists only by its files.
    archive = archives.pack(".", {path.relative_to(base).as_posix(): data for path, data in files.items()})
    return Parcel(archive, "/".join(target.relative_to(base).parts), base)


def _manifests_in(folder: Path) -> list[Path]:
    return [path for path in folder.glob("[Oo][Ww][Ll].[Tt]*") if sources.is_source(path.name) and path.is_file()]


def _below(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        programs = (Path(parent, name) for name in names if name.endswith(".owl") or name == _CRATE_MARK)
        found += [*filter(Path.is_file, programs), *_manifests_in(Path(parent))]
    return found
