"""Verus in a stage's sandbox, and the runtime that it verifies once for all jobs.

Every job trusts that result, so no job has a hand in it. It is made in a sandbox that holds nothing of a user's, the
worker alone stores it, and each job gets a copy of its own.
"""

import hashlib
import logging
import os
import shutil
import tempfile
import zipfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from owlery_core import toolchain
from owlery_core.errors import Unavailable
from owlery_core.sandbox import Sandbox
from owlery_core.scratch import read_files, scratch_folder
from owlery_core.settings import Settings
from owlery_workers.stages.context import PROOFS, Context

log = logging.getLogger(__name__)

_unstored: dict[str, dict[str, bytes]] = {}
"""By key, what this process could not write to the cache."""


@dataclass(frozen=True)
class Verus:
    folders: list[Path]
    """Its own, and those of OWLERY_VERUS_MOUNTS."""
    mounts: list[Path]
    variables: dict[str, str]


def find(settings: Settings) -> Verus | None:
    if (verus := toolchain.verus()) is None:
        return None
    folders = [verus.parent, *(Path(folder) for folder in settings.verus_mounts.split(":") if folder)]
    if absent := next((folder for folder in folders if not folder.is_absolute() or not folder.exists()), None):
        raise Unavailable(f"OWLERY_VERUS_MOUNTS names {absent}, which is not the full path of a folder.")
    mounts, variables = [*folders], {"OWL_VERUS": str(verus)}
    # Verus's release starts its own Rust through rustup.
    if rustup := shutil.which("rustup"):
        program, home = Path(rustup).resolve(), toolchain.rustup_home()
        mounts += [program, home]
        variables |= {"PATH": f"{program.parent}:/usr/bin:/bin", "RUSTUP_HOME": str(home)}
    for private in (settings.signing_key, settings.data_dir, settings.scratch):
        if holder := next((mount for mount in mounts if private.resolve().is_relative_to(mount.resolve())), None):
            raise Unavailable(f"Verus needs {holder}, where a stage could read the service's data. Move one of them.")
    return Verus(folders, mounts, variables)


def verified_runtime(context: Context, verus: Verus) -> dict[str, bytes]:
    """The files for `owl`'s cache. There are none if Verus fails, and `owl verify` then says why."""
    key = _key(verus)
    stored = context.settings.cache_dir / "verus" / f"runtime-{key}.zip"
    if files := _unstored.get(key) or _load(stored):
        return files
    with ExitStack() as held:
        with suppress(OSError):  # A container's cache may be read-only.
            stored.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(context.exclusive(stored.parent))
        if files := _load(stored):
            return files
        files = _verify_runtime(context, verus)
        if files and _key(verus) == key:  # Or the tools were replaced meanwhile.
            try:
                _store(stored, files)
            except OSError as error:
                log.warning("Cannot keep the verified runtime in OWLERY_CACHE_DIR: %s", error)
                _unstored[key] = files
        return files


def _key(verus: Verus) -> str:
    """`owl` holds the runtime and Verus's options. `verus` only starts other files, which may take gigabytes."""
    program = Path(verus.variables["OWL_VERUS"])
    stamps = []
    for top in verus.folders:
        for folder, _, names in os.walk(top):
            for name in names:
                with suppress(OSError):
                    status = Path(folder, name).stat()
                    # An image's layers keep whole seconds only.
                    stamps.append((folder, name, status.st_size, int(status.st_mtime)))
    parts = (toolchain.digest(toolchain.owl()), str(program), toolchain.digest(program), sorted(stamps))
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _verify_runtime(context: Context, verus: Verus) -> dict[str, bytes]:
    context.log("Verus verifies the runtime, once for all jobs.")
    owl, limits = toolchain.owl(), context.limits
    with scratch_folder(context.settings.scratch) as scratch:
        box = Sandbox(scratch, limits, [owl, *verus.mounts], variables={"OWL_CACHE_DIR": PROOFS, **verus.variables})
        result = box.run([owl, "prepare", f"--threads={limits.cores}"], context.log, context.reporter.tick)
        return read_files(scratch / PROOFS) if result.status == 0 else {}


def _load(stored: Path) -> dict[str, bytes]:
    """Nothing, if the archive is missing or fails its checksums."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(stored) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
    return {}


def _store(stored: Path, files: dict[str, bytes]) -> None:
    with tempfile.TemporaryDirectory(dir=stored.parent) as folder:
        draft = Path(folder, stored.name)
        with zipfile.ZipFile(draft, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        draft.replace(stored)
