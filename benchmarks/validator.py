"""The verifiers' figures. Times are medians of three runs of `owl verify`, start to exit."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from checker import OWL, PROGRAMS

WIREGUARD = PROGRAMS / "wip/wg/full.owl"
UNDECIDED = 3


def has_crate(program: Path) -> bool:
    """A program may be secure and still have a message that can never be encoded."""
    with tempfile.TemporaryDirectory() as crate:
        compiling = subprocess.run([OWL, "compile", "--allow-holes", program, "--out", crate], capture_output=True)
    if compiling.returncode != 0:
        print(f"{program.name} has no crate, and is left out.")
    return compiling.returncode == 0


def seconds(program: Path, verifier: str = "builtin") -> float:
    times = []
    with tempfile.TemporaryDirectory() as crate:
        subprocess.run([OWL, "compile", "--allow-holes", program, "--out", crate], capture_output=True, check=True)
        for _ in range(3):
            started = time.perf_counter()
            subprocess.run([OWL, "verify", crate, "--with", verifier], capture_output=True, check=True)
            times.append(time.perf_counter() - started)
    return statistics.median(times)


def under(name: str, value: float, limit: int) -> None:
    verdict = "met" if value < limit else "short"
    print(f"validator: {name}", f"{value:.3g} s", f"under {limit} s", verdict, sep="\t", flush=True)


def time_verus() -> None:
    """These have no target."""
    for program in (PROGRAMS / "success/echo_server.owl", PROGRAMS / "wip/hpke/full.owl", WIREGUARD):
        name = f"Verus: {program.relative_to(PROGRAMS)}"
        try:
            print(name, f"{seconds(program, 'verus'):.3g} s", sep="\t", flush=True)
        except subprocess.CalledProcessError as error:
            if error.returncode != UNDECIDED:
                raise
            print(name, error.stderr.decode().splitlines()[0], sep="\t")
            return


def main() -> None:
    if not PROGRAMS.is_dir():
        print(f"Skipped: {PROGRAMS} is not there.")
        return
    toys = filter(has_crate, (PROGRAMS / "success/toy_examples").glob("*.owl"))
    under("slowest of toy_examples", max(map(seconds, toys)), 1)
    under("WireGuard", seconds(WIREGUARD), 5)
    time_verus()


if __name__ == "__main__":
    main()
