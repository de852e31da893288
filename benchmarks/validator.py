"""The built-in validator's figures. Times are medians of three runs of `owl verify --with builtin`, start to exit."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from checker import OWL, PROGRAMS


def seconds(program: Path) -> float:
    times = []
    with tempfile.TemporaryDirectory() as crate:
        subprocess.run([OWL, "compile", program, "--out", crate], capture_output=True, check=True)
        for _ in range(3):
            started = time.perf_counter()
            subprocess.run([OWL, "verify", crate, "--with", "builtin"], capture_output=True, check=True)
            times.append(time.perf_counter() - started)
    return statistics.median(times)


def under(name: str, value: float, limit: int) -> None:
    verdict = "met" if value < limit else "short"
    print(f"validator: {name}", f"{value:.3g} s", f"under {limit} s", verdict, sep="\t", flush=True)


if __name__ == "__main__":
    under("slowest of toy_examples", max(map(seconds, (PROGRAMS / "success/toy_examples").glob("*.owl"))), 1)
    under("WireGuard", seconds(PROGRAMS / "wip/wg/full.owl"), 5)
