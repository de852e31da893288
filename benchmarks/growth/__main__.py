"""`python -m growth [WORD]`, in benchmarks/: the rows whose names contain WORD, or all of them.

An accepted program is checked, compiled and verified. A rejected one is checked. `OWL` names another `owl` to measure.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from . import Row, defs, formats, keys

ROWS = [*defs.ROWS, *keys.ROWS, *formats.ROWS]
OWL = os.environ.get("OWL") or Path(sys.executable).with_name("owl")
BOUND = 15
RUNS = 3


def processor_seconds(*arguments: str | Path, expected: int = 0) -> float:
    """Of `owl` and its solvers."""
    process = subprocess.Popen([OWL, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != expected:
        raise subprocess.CalledProcessError(process.returncode, f"owl {arguments[0]}")
    return usage.ru_utime + usage.ru_stime


def one_run(row: Row, size: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source, crate = Path(folder, "main.owl"), Path(folder, "crate")
        source.write_text(row.program(size))
        if row.is_rejected:
            return processor_seconds("check", source, "--no-cache", expected=1)
        compiling = processor_seconds("compile", source, "--no-cache", "--out", crate)
        return compiling + processor_seconds("verify", crate, "--with", "builtin")


def measure(row: Row) -> None:
    sizes = (row.size, 10 * row.size)
    try:
        small, large = (statistics.median(one_run(row, size) for _ in range(RUNS)) for size in sizes)
        value, is_met = f"{large / small:.1f} times ({small:.2f} s to {large:.2f} s)", large <= BOUND * small
    except subprocess.CalledProcessError as error:
        value, is_met = f"{error.cmd} ended with status {error.returncode}", False
    name = f"growth: {row.name} ({sizes[0]} to {sizes[1]})"
    print(name, value, f"at most {BOUND} times", "met" if is_met else "short", sep="\t", flush=True)


if __name__ == "__main__":
    for row in ROWS:
        if all(word in row.name for word in sys.argv[1:]):
            measure(row)
