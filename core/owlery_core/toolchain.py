"""Where the tools are, and which versions they are."""

import functools
import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from owlery_core import VERSION
from owlery_core.errors import MissingTool, Unavailable
from owlery_core.settings import Settings, user_data_dir


def _executable(*candidates: str | Path | None) -> Path | None:
    found = (Path(path) for path in candidates if path and os.access(path, os.X_OK) and Path(path).is_file())
    return next((path.resolve() for path in found), None)


def _named_by(variable: str) -> Path | None:
    """A wrong name is an error: another program, or none, must not silently give the verdict."""
    named = os.environ.get(variable)
    found = _executable(named and shutil.which(named))
    if named and found is None:
        raise MissingTool(f"{variable} names {named}, which is not a program.")
    return found


def _installed(name: str, variable: str) -> Path:
    found = _named_by(variable) or _executable(Path(sys.executable).parent / name, shutil.which(name))
    if found is None:
        raise MissingTool(f"`{name}` is not installed. Run `make setup`, or name it in {variable}.")
    return found


def owl() -> Path:
    return _installed("owl", "OWLERY_OWL")


def z3() -> Path:
    return _installed("z3", "OWL_Z3")


def verus_home() -> Path:
    return user_data_dir() / "verus"


def verus() -> Path | None:
    return _named_by("OWL_VERUS") or _executable(verus_home() / "verus", shutil.which("verus"))


@dataclass(frozen=True)
class Rust:
    """The real programs, not rustup's proxies, which need a home folder."""

    sysroot: Path
    version: str

    @property
    def cargo(self) -> Path:
        return self.sysroot / "bin/cargo"

    @property
    def rustc(self) -> Path:
        return self.sysroot / "bin/rustc"


def output_of(*command: str | Path) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True, cwd="/", timeout=60).stdout.strip()
    except (OSError, subprocess.SubprocessError) as error:
        raise Unavailable(f"`{Path(command[0]).name}` does not run: {error}") from error


@functools.cache
def rust() -> Rust:
    if shutil.which("rustc") is None:
        raise MissingTool("Rust is not installed. Get it from https://rustup.rs.")
    return Rust(Path(output_of("rustc", "--print", "sysroot")), output_of("rustc", "--version"))


@functools.cache
def rustup_home() -> Path:
    return Path(output_of("rustup", "show", "home"))


@functools.lru_cache(maxsize=16)
def _digest(path: Path, _modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(path: Path) -> str:
    return _digest(path, path.stat().st_mtime_ns)


def versions() -> dict[str, dict[str, str]]:
    """For attestations. Each verifier's own version is in its verdict."""
    programs = {"owl": owl(), "z3": z3()}
    return {
        "owlery": {"version": VERSION},
        "rustc": {"version": rust().version},
        **{name: {"version": output_of(path, "--version"), "sha256": digest(path)} for name, path in programs.items()},
    }


def fingerprint(settings: Settings) -> str:
    """Changes whenever a verdict or its attestation might: a cached result is good only under the same one."""
    parts = [VERSION]
    for find in (owl, z3, verus, lambda: rust().rustc, lambda: settings.signing_key):
        try:
            parts.append(digest(path) if (path := find()) else "")
        except (Unavailable, OSError):
            parts.append("")
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()
