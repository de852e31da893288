"""`owlery toolchain install verus`."""

import platform
import sys
import tempfile
import zipfile
from pathlib import Path

import httpx

from owlery import toolchain
from owlery.errors import Invalid, Unavailable

RELEASE = "0.2026.07.12.0b42f4c"
RUST = "1.96.0"
DOWNLOADS = "https://github.com/verus-lang/verus/releases/download"
_PLATFORMS = {("linux", "x86_64"): "x86-linux", ("darwin", "arm64"): "arm64-macos", ("darwin", "x86_64"): "x86-macos"}


def install(archive: Path | None, sha256: str | None) -> None:
    """What was installed before stays until the new release has been seen to run."""
    home = toolchain.verus_home()
    home.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.parent) as name:
        work = Path(name)
        archive = archive or _download(work / "verus.zip")
        digest = toolchain.digest(archive)
        if sha256 and digest != sha256.lower():
            raise Invalid(f"The archive's SHA-256 is {digest}, not {sha256}.")
        unpacked = _unpack(archive, work / "new")
        _require_release(unpacked / "verus")
        if home.exists():
            home.rename(work / "old")
        unpacked.rename(home)
    print(f"Verus {RELEASE} is installed in {home}, from an archive with SHA-256 {digest}.")


def _download(path: Path) -> Path:
    system = _PLATFORMS.get((sys.platform, platform.machine()))
    if system is None:
        raise Unavailable(
            f"Verus has no release for {sys.platform} on {platform.machine()}. Build it, and set OWL_VERUS."
        )
    url = f"{DOWNLOADS}/release/{RELEASE}/verus-{RELEASE}-{system}.zip"
    print(f"Downloading {url}", flush=True)
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=60) as response, path.open("wb") as file:
            file.writelines(response.raise_for_status().iter_bytes())
    except httpx.HTTPError as error:
        raise Unavailable(f"The download failed: {error}. Fetch it some other way, and give it to --from.") from error
    return path


def _unpack(archive: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(archive) as release:
            for member in release.infolist():
                path = Path(release.extract(member, folder))
                if member.external_attr >> 16 & 0o100:  # `extract` drops the mode.
                    path.chmod(0o755)
    except zipfile.BadZipFile as error:
        raise Invalid(f"{archive} is not a readable zip file: {error}.") from error
    program = next((path for pattern in ("verus", "*/verus") for path in folder.glob(pattern) if path.is_file()), None)
    if program is None:
        raise Invalid(f"{archive} is not a release of Verus: it has no program named `verus`.")
    return program.parent


def _require_release(program: Path) -> None:
    try:
        version = toolchain.output_of(program, "--version")
    except Unavailable as error:
        raise Unavailable(
            f"{error} Its release needs Rust {RUST} (`rustup toolchain install {RUST}`),"
            " and on Linux the C library of Ubuntu 24.04 or later."
        ) from error
    if RELEASE not in version:
        raise Invalid(f"Generated crates need Verus {RELEASE}, but this is {' '.join(version.split())!r}.")
