"""Offline builds of generated crates. What all crates depend on is downloaded and compiled once, and then shared."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tomllib
from collections.abc import Mapping
from pathlib import Path

from owlery_core import disks, toolchain
from owlery_core.errors import Unavailable
from owlery_core.sandbox import Sandbox
from owlery_core.scratch import scratch_folder, write_files
from owlery_workers.stages.context import Context, Stopped

_CACHE = "the cache folder"
_STAND_IN = "owlery-prebuilt"
_OURS = ("owl", "libowl")
"""How Cargo's files for the runtime, the harness and the stand-in begin."""
_KINDS = (".fingerprint", "deps", "build")
_CARGO_FILES = ("Cargo.toml", "Cargo.lock", "runtime/Cargo.toml", "harness/Cargo.toml")
_MARK = re.compile(rb"^contents-\w+ = \[\]\n", re.MULTILINE)
"""The feature that is named for a hash of the package's files."""


def package_name(crate: Mapping[str, bytes]) -> str:
    name: str = tomllib.loads(crate["Cargo.toml"].decode())["package"]["name"]
    return name


def build_example(context: Context, crate: Mapping[str, bytes]) -> Path:
    """Builds the crate with its `run` example, and returns the example's folder."""
    crate = _with_plain_names(crate)
    runtime = _prepared(context, _without_the_protocol(crate))
    home = runtime.parent
    write_files(context.scratch, crate)
    prebuilt = [*_outputs(home / "target/release", ours=False), *_outputs(runtime, ours=True)]
    _link(prebuilt, context.scratch / "target/release")
    _cargo_build(context, context.scratch, home, prebuilding=False)
    return context.scratch / "target/release/examples"


def _with_plain_names(crate: Mapping[str, bytes]) -> dict[str, bytes]:
    """The same code, with the runtime and the harness no longer named for the crate, so that one build serves all."""
    package = tomllib.loads(crate["Cargo.toml"].decode())["package"]
    own_version = f'version = "{package["version"]}"'.encode()
    own_names = re.compile(rf'"{re.escape(package["name"])}-(owl-runtime|owl-harness)"'.encode())

    def plain(text: bytes) -> bytes:
        return own_names.sub(rb'"\1"', text).replace(own_version, b'version = "0.1.0"')

    return {**crate, **{path: plain(crate[path]) for path in _CARGO_FILES}}


def _without_the_protocol(crate: Mapping[str, bytes]) -> dict[str, bytes]:
    """Only the toolchain's fixed files, so that nothing of one user's reaches what is shared with others."""
    name, stand_in = (f'name = "{name}"\n'.encode() for name in (package_name(crate), _STAND_IN))
    return {
        **{path: data for path, data in crate.items() if path.startswith(("runtime/", "harness/"))},
        **{path: _MARK.sub(b"", crate[path].replace(name, stand_in)) for path in ("Cargo.toml", "Cargo.lock")},
        "src/lib.rs": b"",
        "examples/run.rs": b"fn main() {}",
        "tests/protocol.rs": b"",
    }


def _key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _prepared(context: Context, skeleton: Mapping[str, bytes]) -> Path:
    """The folder with this crate's runtime, compiled. Its parent holds the other dependencies, for every runtime."""
    packages = tomllib.loads(skeleton["Cargo.lock"].decode())["package"]
    downloads = sorted(package["checksum"] for package in packages if "checksum" in package)
    home = context.settings.cache_dir.resolve() / "cargo" / _key(downloads, toolchain.rust())
    features = tomllib.loads(skeleton["Cargo.toml"].decode()).get("features")
    done = home / f"runtime-{_key(features, sorted(item for item in skeleton.items() if '/' in item[0]))}"
    if done.exists():
        return done
    context.log("Preparing the runtime's dependencies. This takes a few minutes, once.")
    with disks.writing(_CACHE):
        (home / "target").mkdir(parents=True, exist_ok=True)
    with context.exclusive(home), scratch_folder(context.settings.scratch) as scratch:
        if not done.exists():
            write_files(scratch, skeleton)
            _download(context, scratch, home)
            # Cargo goes by file times, which are fixed here, so it would take another runtime's outputs for this one's.
            _move_ours(home, scratch / "left-over")
            _cargo_build(context, scratch, home, prebuilding=True)
            _move_ours(home, home / "draft").rename(done)
    return done


def _outputs(profile: Path, *, ours: bool) -> list[Path]:
    return [path for kind in _KINDS for path in profile.glob(f"{kind}/*") if path.name.startswith(_OURS) == ours]


def _move_ours(home: Path, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    for path in _outputs(home / "target/release", ours=True):
        (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.move(path, folder / path.parent.name)
    return folder


def _download(context: Context, skeleton: Path, home: Path) -> None:
    """The one step outside the sandbox, since it needs the network. It runs no code, and checks Cargo.lock's hashes."""
    if (home / "vendor").exists():
        return
    rust, draft = toolchain.rust(), home / "vendor.partial"
    result = subprocess.run(
        [rust.cargo, "vendor", "--quiet", "--locked", "--respect-source-config", "--versioned-dirs", draft],
        cwd=skeleton,
        env={**os.environ, "RUSTC": str(rust.rustc)},
        capture_output=True,
        text=True,
        timeout=context.settings.stage_seconds,
    )
    if result.returncode != 0:
        for line in result.stderr.splitlines():
            context.log(line)
        disks.probe(home, _CACHE)
        raise Unavailable("The runtime's dependencies could not be downloaded. Run `owlery toolchain prepare` online.")
    draft.rename(home / "vendor")


def _link(prebuilt: list[Path], profile: Path) -> None:
    """A target folder that Cargo may write to, whose large files are links into the read-only ones."""
    for path in prebuilt:
        own = profile / path.parent.name / path.name
        own.parent.mkdir(parents=True, exist_ok=True)
        if path.parent.name == ".fingerprint":
            shutil.copytree(path, own)
        else:
            own.symlink_to(path)


def _cargo_build(context: Context, folder: Path, home: Path, *, prebuilding: bool) -> None:
    rust = toolchain.rust()
    box = Sandbox(
        folder,
        context.limits,
        read_only=[rust.sysroot, home],
        writable=[home / "target"] if prebuilding else [],
        variables={"RUSTC": str(rust.rustc), "CARGO_TARGET_DIR": str(home / "target") if prebuilding else "target"},
    )
    command = [str(rust.cargo), "build", "--release", "--offline", "--locked", "--example", "run"]
    command += [f"--jobs={context.limits.cores}"]
    command += ["--config", 'source.crates-io.replace-with="vendored"']
    command += ["--config", f"source.vendored.directory={json.dumps(str(home / 'vendor'), ensure_ascii=False)}"]
    if box.run(command, context.log, context.reporter.tick).status != 0:
        if prebuilding:
            disks.probe(home, _CACHE)
        raise Stopped("failed", "The generated crate does not build. The log has the compiler's messages.")
