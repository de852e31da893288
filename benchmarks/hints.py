"""How many programs prove with their hints stripped, and in how many times the processor time.

    hints.py [--only REGEX] [--keep KINDS] [--owl PATH] [--strip PATH] [--strict]

The examples have no hints, so their hinted forms come from the repository's history.
"""

import argparse
import csv
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

from checker import CONFORMANCE, OWL, PROGRAMS

ROOT = Path(__file__).resolve().parents[1]
HINTED_EXAMPLES = "178415e"
LARGE = {"HPKE": "programs/wip/hpke/full.owl", "WireGuard": "programs/wip/wg/full.owl"}
LEAST_SHARE = 0.9
MOST_TIMES = 3


class Run(NamedTuple):
    proves: bool
    processor_seconds: float


class Pair(NamedTuple):
    had_hints: bool
    hinted: Run
    stripped: Run


def check(owl: Path, program: Path) -> Run:
    command: list[str | Path] = [owl, "check", "--allow-holes", "--no-cache", program]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Run(process.returncode == 0, usage.ru_utime + usage.ru_stime)


def lay_out(folder: Path) -> list[str]:
    """Copies the hinted programs there, and gives their entries."""
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", HINTED_EXAMPLES, "examples"])
    with tarfile.open(fileobj=io.BytesIO(archive)) as examples:
        examples.extractall(folder, filter="data")
    shutil.copytree(PROGRAMS, folder / "programs", copy_function=shutil.copyfile)
    with (CONFORMANCE / "expected.tsv").open() as table:
        public = [row["program"] for row in csv.DictReader(table, delimiter="\t") if row["verdict"] == "accept"]
    own = sorted(str(entry.relative_to(folder)) for entry in folder.glob("examples/*/main.owl"))
    return own + [f"programs/{program}" for program in public]


def text_of(owl: Path, program: Path) -> bytes:
    """Its syntax tree, with the files that it includes."""
    return subprocess.run([owl, "check", "--dump", "syntax", program], capture_output=True, check=False).stdout


def times(pairs: list[Pair]) -> float:
    return sum(it.stripped.processor_seconds for it in pairs) / sum(it.hinted.processor_seconds for it in pairs)


def row(name: str, value: str, target: str, is_met: bool) -> bool:
    print(f"no hints: {name}", value, target, "met" if is_met else "short", sep="\t", flush=True)
    return is_met


def report(pairs: dict[str, Pair]) -> bool:
    hinted = [pair for pair in pairs.values() if pair.had_hints]
    proved = [pair for pair in hinted if pair.stripped.proves]
    share = f"{len(proved)} of the {len(hinted)} that had hints ({len(pairs) - len(hinted)} had none)"
    met = [row("programs that prove", share, f"{LEAST_SHARE:.0%}", len(proved) >= LEAST_SHARE * len(hinted))]
    groups = {"those that prove": proved} | {name: [pairs[entry]] for name, entry in LARGE.items() if entry in pairs}
    for name, group in groups.items():
        proves = bool(group) and all(pair.stripped.proves for pair in group)
        value = f"{times(group):.2f} times" if proves else "not proved"
        met.append(row(f"time of {name}", value, f"at most {MOST_TIMES} times", proves and times(group) <= MOST_TIMES))
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression on the programs' paths")
    parser.add_argument("--keep", help="the kinds of hint to leave in, as owl-strip takes them")
    parser.add_argument("--owl", type=Path, default=OWL)
    parser.add_argument("--strip", type=Path, default=ROOT / "toolchain/target/release/owl-strip")
    parser.add_argument("--strict", action="store_true", help="fail if a target is missed")
    args = parser.parse_args()
    if not PROGRAMS.is_dir():
        print(f"Skipped: {PROGRAMS} is not there.")
        return 0
    pairs = {}
    with tempfile.TemporaryDirectory() as name:
        hinted, stripped = Path(name, "hinted"), Path(name, "stripped")
        entries = [entry for entry in lay_out(hinted) if re.search(args.only, entry)]
        shutil.copytree(hinted, stripped)
        subprocess.run([args.strip, *(["--keep", args.keep] if args.keep else []), *entries], cwd=stripped, check=True)
        for entry in entries:
            had_hints = text_of(args.owl, hinted / entry) != text_of(args.owl, stripped / entry)
            pair = pairs[entry] = Pair(had_hints, check(args.owl, hinted / entry), check(args.owl, stripped / entry))
            assert pair.hinted.proves, f"{entry} does not prove with its hints"
            if not pair.stripped.proves:
                print(f"{entry} does not prove without hints", flush=True)
            elif times([pair]) > MOST_TIMES:
                print(f"{entry} takes {times([pair]):.1f} times as long without hints", flush=True)
    return int(not report(pairs) and args.strict)


if __name__ == "__main__":
    sys.exit(main())
