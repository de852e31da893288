"""`owlery toolchain install verus`."""

import platform
import re
import sys
import tempfile
import zipfile
from pathlib import Path

import httpx

from owlery_core import toolchain
from owlery_core.errors import Invalid, Unavailable

RELEASE = "0.2026.07.12.0b42f4c"
RUST = "1.96.0"
DOWNLOADS = "https://github.com/verus-lang/verus/releases/download"
_PLATFORMS = {("linux", "x86_64"): "x86-linux", ("darwin", "arm64"): "arm64-macos", ("darwin", "x86_64"): "x86-macos"}
# A release's files can be replaced at their address, so each is known by its SHA-256.
DIGESTS = {
    "x86-linux": "f6f4f5d08e07d3e1ad721d775bda5ba96b9dd0c73b48fc17f2e071866fbd01c0",
    "arm64-macos": "212da149c07a4621c13d032b0a6af50b2bcb383322d3d65d0120ec436a864b6f",
    "x86-macos": "c2266658484637bb80f9c09adca042a5568f8c8cf292d405d3c79de2e5d2a56b",
}


def install(archive: Path | None, sha256: str | None) -> None:
    """Nothing is unpacked or run before its digest is checked. What was installed stays until the new release runs."""
    expected = sha256.lower() if sha256 else DIGESTS[_system()]
    home = toolchain.verus_home()
    home.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.parent) as name:
        work = Path(name)
        archive = archive or _download(work / "verus.zip")
        digest = toolchain.digest(archive)
        if digest != expected:
            advice = "" if sha256 else " That is not the official release. For a build of your own, give its --sha256."
            raise Invalid(f"The archive's SHA-256 is {digest}, not {expected}.{advice}")
        unpacked = _unpack(archive, work / "new")
        require_release(unpacked / "verus")
        if home.exists():
            home.rename(work / "old")
        unpacked.rename(home)
    print(f"Verus {RELEASE} is installed in {home}, from an archive with SHA-256 {digest}.")


def _system() -> str:
    system = _PLATFORMS.get((sys.platform, platform.machine()))
    if system is None:
        raise Unavailable(
            f"Verus has no release for {sys.platform} on {platform.machine()}. Build it, and set OWL_VERUS."
        )
    return system


def _download(path: Path) -> Path:
    url = f"{DOWNLOADS}/release/{RELEASE}/verus-{RELEASE}-{_system()}.zip"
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


def require_release(program: Path) -> None:
    try:
        version = toolchain.output_of(program, "--version")
    except Unavailable as error:
        raise Unavailable(
            f"{error} Its release needs Rust {RUST} (`rustup toolchain install {RUST}`),"
            " and on Linux the C library of Ubuntu 24.04 or later."
        ) from error
    if re.findall(r"Version: (\S+)", version) != [RELEASE]:
        raise Invalid(f"Generated crates need Verus {RELEASE}, but this is {' '.join(version.split())!r}.")
