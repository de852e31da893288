"""A job's events on a terminal."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.text import Text

from owlery_core.proofs import goal_status, in_words
from owlery_core.reports import Attack, Diagnostic
from owlery_core.schemas import ACTIVE, DefEvent, Event, Job, Stage

_COLOURS = {"succeeded": "green", "rejected": "red", "failed": "red", "error": "red"}
_COLOURS |= {"proved": "green", "broken": "red"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """A user's text must not steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def describe(diagnostic: Diagnostic, root: Path) -> list[str]:
    """The lines that follow a diagnostic's message."""
    return [
        *([diagnostic.case] if diagnostic.case else []),
        *(f"{root / step.file}:{step.line}:{step.column}: {step.message}" for step in diagnostic.steps),
        *(f"note: {note}" for note in diagnostic.notes),
        *([f"help: {diagnostic.help}"] if diagnostic.help else []),
    ]


class Display:
    def __init__(self, root: Path, files: Mapping[str, str], *, verbose: bool) -> None:
        self.defs: dict[tuple[str, str, int], DefEvent] = {}
        self._root, self._files, self._verbose = root, files, verbose
        self._broken: set[tuple[str, int]] = set()
        self._console = Console(soft_wrap=True, highlight=False)
        self._spinner = self._console.status("queued")
        self._recent_log: deque[str] = deque(maxlen=40)

    def __enter__(self) -> Self:
        self._spinner.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._spinner.stop()

    def _print(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable(text), style))

    def introduce(self, job: Job) -> None:
        if job.status not in ACTIVE:
            ran = f"{job.created_at:%Y-%m-%d %H:%M %Z}"
            self._print(f"The server ran these sources on {ran}. This replays that job; --fresh runs it again.", "dim")

    def show(self, event: Event) -> None:
        if event.type == "stage":
            self._show_stage(event.stage)
        elif event.type == "diagnostic":
            self._show_diagnostic(event.diagnostic)
        elif event.type == "def":
            self.defs[event.name, event.file, event.line] = event
            done = sum(item.status not in ("waiting", "proving") for item in self.defs.values())
            self._spinner.update(Text(printable(f"check: {done} of {len(self.defs)} defs, {event.name}")))
        elif event.type == "log" and self._verbose:
            self._print("\n".join(event.lines), "dim")
        elif event.type == "log":
            self._recent_log.extend(event.lines)
            self._spinner.update(Text(printable(f"{event.stage}: {event.lines[-1].strip()}")))
        elif event.type == "status" and event.status == "queued" and event.attempt:
            self._print("The job lost its worker, and starts again.", "yellow")
        elif event.type == "status" and event.search and event.search.status == "running":
            self._spinner.update(event.search.summary)

    def _show_stage(self, stage: Stage) -> None:
        if stage.status == "running":
            self._recent_log.clear()
            self._spinner.update(stage.name)
        elif stage.status != "skipped":
            if stage.status == "failed" and self._recent_log:
                self._print("\n".join(self._recent_log), "dim")
            line = f"{stage.name:<8} {stage.status:<10} {(stage.ms or 0) / 1000:6.2f} s  {stage.detail or ''}"
            self._print(line.rstrip(), _COLOURS.get(stage.status, "yellow"))

    def _show_diagnostic(self, diagnostic: Diagnostic) -> None:
        place = f"{self._root / diagnostic.file}:{diagnostic.line}:{diagnostic.column}"
        level = "undecided" if diagnostic.undecided else diagnostic.severity
        self._print(f"{place}: {level}[{diagnostic.code}]: {diagnostic.message}", _COLOURS.get(level, "yellow"))
        lines = re.split(r"\r\n|\r|\n", self._files.get(diagnostic.file, ""))
        for line in lines[diagnostic.line - 1 : diagnostic.line]:
            self._print(f"{diagnostic.line:>5} | {line[:200]}")
        for line in describe(diagnostic, self._root):
            self._print(f"      = {line}")

    def show_attacks(self, attacks: Sequence[Attack]) -> None:
        told = None
        for attack in attacks:
            self._print(f"{self._root / attack.place.file}:{attack.place.line}: attack: {attack.summary}", "red")
            self._broken.add((attack.place.file, attack.place.line))
            if attack.steps[:-1] == told:  # The last step is the summary.
                self._print("       By the same steps.", "dim")
                continue
            told = attack.steps[:-1]
            for number, step in enumerate(told, start=1):
                place = f" ({self._root / step.place.file}:{step.place.line})" if step.place else ""
                self._print(f"{number:>5}. {step.text}{place}")
                if step.learnt:
                    self._print(f"       The attacker learns {', '.join(f'`{term}`' for term in step.learnt)}.", "dim")

    def conclude(self, job: Job) -> None:
        for goal in job.goals:
            status = "broken" if (goal.file, goal.line) in self._broken else goal_status(goal)
            line = f"{self._root / goal.file}:{goal.line}: goal {goal.name}: {status}: {goal.sentence}"
            self._print(line, _COLOURS.get(status, "yellow"))
        for assumption in job.assumptions:
            place, is_hole = f"{self._root / assumption.file}:{assumption.line}", assumption.group == "hole"
            if assumption.allowed or not is_hole:  # Any other has had its diagnostic.
                self._print(f"{place}: assumes: {assumption.message}", "yellow" if is_hole else "dim")
        if job.proof is None:
            search = job.search.summary if job.search and job.search.status != "skipped" else ""
            reason = job.error or (search and f"{search[0].upper()}{search[1:]}.")
            self._print(f"{job.status.capitalize()}. {reason}".rstrip(), f"bold {_COLOURS.get(job.status, 'yellow')}")
        elif job.proof == "complete":
            self._print(f"Succeeded through {job.through}.", "bold green")
        else:
            claim = in_words(job.assumptions)
            self._print(f"{claim[0].upper()}{claim[1:]}. The job ran through {job.through}.", "bold yellow")
