"""How long `owl attack` takes on each flawed example, replay included. Times are medians of three runs."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

FLAWED = Path(__file__).resolve().parents[1] / "examples/flawed"
OWL = Path(sys.executable).with_name("owl")
FOUND = 1
LIMIT_SECONDS = 2


def seconds(example: Path) -> float:
    started = time.perf_counter()
    status = subprocess.run([OWL, "attack", example], stdout=subprocess.DEVNULL, check=False).returncode
    assert status == FOUND, f"{example} ended with status {status}"
    return time.perf_counter() - started


def main() -> None:
    for example in sorted(FLAWED.iterdir()):
        value = statistics.median(seconds(example) for _ in range(3))
        verdict = "met" if value <= LIMIT_SECONDS else "short"
        print(f"attack: {example.name}", f"{value:.3g} s", f"at most {LIMIT_SECONDS} s", verdict, sep="\t", flush=True)


if __name__ == "__main__":
    main()
