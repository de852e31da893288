"""The checker's figures. Times are medians of three runs of `owl check`; processor time includes the solver's."""

import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil

CONFORMANCE = Path(__file__).resolve().parents[2] / "shared/conformance"
PROGRAMS = CONFORMANCE / "programs"
OWL = Path(sys.executable).with_name("owl")
# Many of the public programs have an `assume`.
CHECK: list[str | Path] = [OWL, "check", "--allow-holes"]

DECLARATIONS = """locality a
name secret : nonce @ a
name key : enckey Name(secret) @ a
name stamp : mackey Data<adv> @ a
name root : kdf { x y. y == 0x01 -> strict enckey Name(secret) } @ a
corr [root] ==> [secret]
"""
ROUND = """input x in let opened = adec(get(key), x) in let tag = mac(get(stamp), x) in
let derived = kdf<0;; enckey; 0>(get(root), 0x, 0x01) in let sealed = aenc(derived, get(secret)) in
assert (length(x ++ 0x00) == length(x) + 1); output tag ++ sealed;
"""


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float


def check(program: Path, *flags: str, expected: int = 0) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen([*CHECK, program, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == expected, f"{program} ended with status {process.returncode}, not {expected}"
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime)


def seconds(program: Path, *flags: str, expected: int = 0) -> float:
    return statistics.median(check(program, *flags, expected=expected).seconds for _ in range(3))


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
    at_most("WireGuard", seconds(PROGRAMS / "wip/wg/full.owl", "--no-cache"), 60, "s")
    at_most("WireGuard, memory", peak_megabytes(PROGRAMS / "wip/wg/full.owl"), 2000, "MB")


def measure_cache(folder: Path) -> None:
    project = Path(shutil.copytree(PROGRAMS / "wip/wg", folder / "wg"))
    os.environ["OWL_CACHE_DIR"] = str(folder / "cache")
    check(project / "full.owl")
    at_most("WireGuard, nothing changed", seconds(project / "full.owl"), 0.3, "s")


def measure_growth(folder: Path, name: str, size: int, defs: Callable[[int], str], expected: int = 0) -> None:
    times = []
    for count in (size, 10 * size):
        (folder / "grown.owl").write_text(DECLARATIONS + defs(count))
        times.append(seconds(folder / "grown.owl", "--no-cache", expected=expected))
    at_most(f"{name} ({size} to {10 * size})", times[1] / times[0], 15, "times")


def many_defs(count: int) -> str:
    return "".join(f"def round{number}() @ a : Unit = {ROUND} ()\n" for number in range(count))


def long_def(count: int) -> str:
    return f"def rounds() @ a : Unit = {ROUND * count} ()\n"


def long_leaking_def(count: int) -> str:
    return f"def rounds() @ a : Unit = {ROUND * count} output get(key)\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if PROGRAMS.is_dir():
            measure_conformance()
            measure_cache(folder)
        else:
            print(f"Skipped: {PROGRAMS} is not there.")
        measure_growth(folder, "ten times as many defs", 50, many_defs)
        for rounds in (3, 10, 100):
            measure_growth(folder, "a def of ten times as many rounds", rounds, long_def)
        measure_growth(folder, "a rejected def of ten times as many rounds", 10, long_leaking_def, expected=1)


if __name__ == "__main__":
    main()
