"""Offline builds of generated crates, in two steps.

Once for each provider, Cargo compiles the runtime, the harness and all that they depend on. Its JSON messages name the
libraries that it made, and we copy those into a folder of our own. Then each job's Cargo compiles only that job's
crate, in an empty build folder, and tells rustc where the libraries are. A job sees them read-only.
"""

import hashlib
import json
import os
import shutil
import subprocess
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from owlery_core import disks, toolchain
from owlery_core.errors import Unavailable
from owlery_core.sandbox import Sandbox
from owlery_core.scratch import scratch_folder, write_files
from owlery_core.settings import Settings
from owlery_workers.stages.context import Context, Stopped

_CACHE = "the cache folder"
_STAND_IN = "owlery-prebuilt"
_CARRIED = {"runtime": "owl-runtime", "harness": "owl-harness"}
"""The packages that every crate carries, by folder."""
_CARRIED_FOLDERS = tuple(f"{folder}/" for folder in _CARRIED)
_PLAIN_VERSION = "0.1.0"
_EXTERNS = "externs.json"
"""Lists the files of the carried packages among the libraries, each with the name that Rust code knows it by."""


def package_name(crate: Mapping[str, bytes]) -> str:
    name: str = _parse(crate["Cargo.toml"])["package"]["name"]
    return name


def is_prepared(settings: Settings) -> bool:
    """Whether the libraries of some runtime are in the cache."""
    return any(settings.cache_dir.glob("cargo/*/libraries-*"))


def build_example(context: Context, crate: Mapping[str, bytes]) -> Path:
    """Builds the crate with its `run` example, and returns the example's folder."""
    libraries = _libraries(context, _without_the_protocol(crate))
    write_files(context.scratch, _without_dependencies(crate))
    flags = ["-L", f"dependency={libraries}"]
    for name, file in json.loads((libraries / _EXTERNS).read_bytes()):
        flags += ["--extern", f"{name}={libraries / file}"]
    variables = {"CARGO_TARGET_DIR": "target", "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags)}
    _cargo_build(context, context.scratch, variables, read_only=libraries)
    return context.scratch / "target/release/examples"


def _parse(toml: bytes) -> dict[str, Any]:
    return tomllib.loads(toml.decode())


def _without_dependencies(crate: Mapping[str, bytes]) -> dict[str, bytes]:
    """The crate's own files, with a manifest that leaves Cargo nothing else to build."""
    manifest = _parse(crate["Cargo.toml"])
    del manifest["dependencies"], manifest["dev-dependencies"]
    manifest["features"] = {
        feature: [enabled for enabled in enables if "/" not in enabled]
        for feature, enables in manifest["features"].items()
    }
    own = {path: data for path, data in crate.items() if not path.startswith((*_CARRIED_FOLDERS, "Cargo.lock"))}
    return {**own, "Cargo.toml": tomli_w.dumps(manifest).encode()}


def _without_the_protocol(crate: Mapping[str, bytes]) -> dict[str, bytes]:
    """Only the toolchain's fixed files, so that nothing of one user's reaches what is shared with others.

    A crate names its runtime and its harness for itself. Here they get plain names, so that one build serves all.
    """
    own_name = package_name(crate)
    plain = {own_name: _STAND_IN, **{f"{own_name}-{name}": name for name in _CARRIED.values()}}

    def rename(package: dict[str, Any]) -> None:
        package.update(name=plain[package["name"]], version=_PLAIN_VERSION)

    paths = ("Cargo.toml", "Cargo.lock", *(f"{folder}Cargo.toml" for folder in _CARRIED_FOLDERS))
    documents = {path: _parse(crate[path]) for path in paths}
    root, lock, *carried = documents.values()
    for manifest in (root, *carried):
        rename(manifest["package"])
        for section in ("dependencies", "dev-dependencies"):
            for name in manifest.get(section, {}).keys() & _CARRIED.values():
                del manifest[section][name]["package"]
    # This feature is named for a hash of the whole crate.
    root["features"] = {name: value for name, value in root["features"].items() if not name.startswith("contents-")}
    # A crate asks only for the optional primitives that it uses. We build them all, since a worker's cache may be
    # read-only, and must then hold what every crate needs. The provider is a choice, so it stays as it is.
    root["dependencies"]["owl-runtime"]["features"] = sorted(root["features"].keys() - {"default", "fast"})
    for package in lock["package"]:
        if "source" not in package:
            rename(package)
            package["dependencies"] = sorted(plain.get(name, name) for name in package["dependencies"])
    lock["package"].sort(key=lambda package: package["name"])
    return {
        **{path: data for path, data in crate.items() if path.startswith(_CARRIED_FOLDERS)},
        **{path: tomli_w.dumps(document).encode() for path, document in documents.items()},
        "src/lib.rs": b"",
        "examples/run.rs": b"fn main() {}",
    }


def _key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _libraries(context: Context, skeleton: Mapping[str, bytes]) -> Path:
    """The folder with the skeleton's dependencies, compiled. Once it exists, it never changes."""
    downloads = sorted(item["checksum"] for item in _parse(skeleton["Cargo.lock"])["package"] if "checksum" in item)
    # Runtimes with the same dependencies share their sources and Cargo's build folder, which no job sees.
    home = context.settings.cache_dir.resolve() / "cargo" / _key(downloads, toolchain.rust())
    libraries = home / f"libraries-{_key(sorted(skeleton.items()))}"
    if libraries.exists():
        return libraries
    context.log("Preparing the runtime's dependencies. This takes a few minutes, once.")
    with disks.writing(_CACHE):
        (home / "target").mkdir(parents=True, exist_ok=True)
    with context.exclusive(home), scratch_folder(context.settings.scratch) as scratch:
        if not libraries.exists():
            write_files(scratch, skeleton)
            _download(context, scratch, home)
            messages = _prebuild(context, scratch, home)
            with disks.writing(_CACHE):
                _copy_libraries(messages, home / "draft").rename(libraries)
    return libraries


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


def _prebuild(context: Context, skeleton: Path, home: Path) -> bytes:
    """Cargo's JSON messages. It compiles the carried packages again, since their files were written just now."""
    options = ["--locked", "--message-format=json-render-diagnostics"]
    options += ["--config", 'source.crates-io.replace-with="vendored"']
    options += ["--config", f"source.vendored.{tomli_w.dumps({'directory': str(home / 'vendor')})}"]
    variables = {"CARGO_TARGET_DIR": str(home / "target")}
    try:
        return _cargo_build(context, skeleton, variables, *options, read_only=home, writable=home / "target")
    except Stopped:
        disks.probe(home, _CACHE)
        raise


def _copy_libraries(messages: bytes, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    externs = []
    for message in (json.loads(line) for line in messages.splitlines() if line.startswith(b"{")):
        if message["reason"] == "compiler-artifact" and {"lib", "rlib", "proc-macro"} & {*message["target"]["kind"]}:
            name = message["target"]["name"]
            for file in map(Path, message["filenames"]):
                shutil.copyfile(file, folder / file.name)
                if name.replace("_", "-") in _CARRIED.values():
                    externs.append((name, file.name))
    (folder / _EXTERNS).write_text(json.dumps(externs))
    return folder


def _cargo_build(
    context: Context,
    folder: Path,
    variables: Mapping[str, str],
    *options: str,
    read_only: Path,
    writable: Path | None = None,
) -> bytes:
    rust, limits = toolchain.rust(), context.limits
    variables = {"RUSTC": str(rust.rustc), **variables}
    box = Sandbox(folder, limits, [rust.sysroot, read_only], [writable] if writable else [], variables)
    command = [str(rust.cargo), "build", "--release", "--offline", "--example", "run", f"--jobs={limits.cores}"]
    result = box.run([*command, *options], context.log, context.reporter.tick)
    if result.status != 0:
        raise Stopped("failed", "The generated crate does not build. The log has the compiler's messages.")
    return result.stdout
