"""The checker's figures. Times are medians of three runs of `owl check`; processor time includes the solver's."""

import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

CONFORMANCE = Path(__file__).resolve().parents[2] / "shared/conformance"
PROGRAMS = CONFORMANCE / "programs"
OWL = Path(sys.executable).with_name("owl")
# Many of the public programs have an `assume`.
CHECK: list[str | Path] = [OWL, "check", "--allow-holes"]


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float


def check(program: Path, *flags: str) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen([*CHECK, program, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"{program} ended with status {process.returncode}"
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime)


def seconds(program: Path, *flags: str) -> float:
    return statistics.median(check(program, *flags).seconds for _ in range(3))


def peak_megabytes(program: Path) -> float:
    """Of the checker and its solvers together."""
    process, peak = psutil.Popen([*CHECK, program, "--no-cache"], stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        try:
            peak = max(peak, sum(part.memory_info().rss for part in [process, *process.children()]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    return peak / 1e6


def at_most(name: str, value: float, limit: float, unit: str) -> None:
    verdict = "met" if value <= limit else "short"
    print(f"checker: {name}", f"{value:.3g} {unit}", f"at most {limit} {unit}", verdict, sep="\t", flush=True)


def measure_conformance() -> None:
    with (CONFORMANCE / "expected.tsv").open() as table:
        accepted = [row for row in csv.DictReader(table, delimiter="\t") if row["verdict"] == "accept"]
    ours = sum(check(PROGRAMS / row["program"], "--no-cache").processor_seconds for row in accepted)
    ratio = sum(float(row["cpu_s"]) for row in accepted) / ours
    value = f"{ratio:.0f} times less ({ours:.1f} s)"
    print("checker: processor time", value, "20 times less", "met" if ratio >= 20 else "short", sep="\t", flush=True)

    toys = (PROGRAMS / "success/toy_examples").glob("*.owl")
    at_most("slowest of toy_examples", max(seconds(toy, "--no-cache") for toy in toys), 2, "s")
    at_most("HPKE", seconds(PROGRAMS / "wip/hpke/full.owl", "--no-cache"), 10, "s")
    at_most("WireGuard", seconds(PROGRAMS / "wip/wg/full.owl", "--no-cache"), 1, "s")
    at_most("WireGuard, memory", peak_megabytes(PROGRAMS / "wip/wg/full.owl"), 2000, "MB")


def measure_cache(folder: Path) -> None:
    project = Path(shutil.copytree(PROGRAMS / "wip/wg", folder / "wg"))
    os.environ["OWL_CACHE_DIR"] = str(folder / "cache")
    check(project / "full.owl")
    at_most("WireGuard, nothing changed", seconds(project / "full.owl"), 0.3, "s")


def main() -> None:
    if not PROGRAMS.is_dir():
        print(f"Skipped: {PROGRAMS} is not there.")
        return
    measure_conformance()
    with tempfile.TemporaryDirectory() as folder:
        measure_cache(Path(folder))


if __name__ == "__main__":
    main()
