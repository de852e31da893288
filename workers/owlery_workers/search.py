"""Looks for an attack on a program that the checker has rejected. Whatever happens here, that verdict stands."""

import logging
import time
from dataclasses import replace

from pydantic import ValidationError

from owlery_core import toolchain
from owlery_core.errors import Unavailable
from owlery_core.reports import AttackReport
from owlery_core.sandbox import LimitExceeded, Sandbox
from owlery_core.schemas import FinalStatus, Search, SearchStatus, StatusEvent
from owlery_core.scratch import scratch_folder
from owlery_core.settings import Settings
from owlery_core.store.artifacts import ArtifactStore
from owlery_core.store.attempts import Attempt, Superseded
from owlery_workers.reporter import Cancelled, Interrupted, Reporter
from owlery_workers.stages.context import Context, Products, counted

_ASSURED_SECONDS = 3
"""A search may hold a slot for quick checks this long, whoever waits for it."""
_QUEUE_POLL_SECONDS = 0.25
_EXIT_STATUSES = {"none": (0,), "found": (1,), "undecided": (3,), "ill-formed": (2, 3)}

log = logging.getLogger(__name__)


class _Undecided(Exception):
    """With the reason, as a sentence."""


def run(attempt: Attempt, settings: Settings, artifacts: ArtifactStore, reporter: Reporter) -> FinalStatus:
    """The job's status: `rejected`, unless its owner cancels it meanwhile."""
    progress, sessions, started = reporter.progress, attempt.sessions, time.monotonic()
    if all(found.code == "bad-manifest" for found in progress.diagnostics if found.severity == "error"):
        return "rejected"  # That says nothing against the protocol.
    progress.search = Search(status="running", sessions=sessions, summary="searching for an attack")
    reporter.emit(StatusEvent(status="running", attempt=attempt.number, search=progress.search))
    try:
        reporter.tick()  # The rejection goes out first.
        with scratch_folder(settings.scratch) as folder:
            status, summary = _search(Context("check", attempt, settings, artifacts, reporter, Products(), folder))
    except (Interrupted, Superseded):
        raise
    except Cancelled:
        return "cancelled"
    except Exception as error:
        status, summary = "undecided", f"the search for an attack is undecided: {_reason(error)}"
    ms = round((time.monotonic() - started) * 1000)
    progress.search = Search(status=status, sessions=sessions, summary=summary, ms=ms)
    return "rejected"


def _reason(error: Exception) -> str:
    if isinstance(error, _Undecided | LimitExceeded | Unavailable):
        sentence = str(error).removesuffix(".")
        return sentence[:1].lower() + sentence[1:]
    log.error("The search for an attack failed", exc_info=error)
    return "it failed, and the server's log has the cause"


def _search(context: Context) -> tuple[SearchStatus, str]:
    report, printed = _owl_attack(context)
    if report.verdict == "ill-formed":
        return "skipped", "not searched, since the program does not parse or resolve"
    context.publish("attack.json", printed)
    match report.verdict:
        case "found":
            return "found", "attack found"
        case "none":
            return "none", f"no attack within {counted(report.sessions, 'session')}: the proof may need help"
        case "undecided":
            raise _Undecided(report.reason)


def _owl_attack(context: Context) -> tuple[AttackReport, bytes]:
    """The report and its bytes. A verdict counts only when the exit status says the same."""
    next_look = time.monotonic() + _ASSURED_SECONDS

    def tick() -> None:
        nonlocal next_look
        context.reporter.tick()
        if time.monotonic() > next_look:
            if context.job.holds_up_a_check():
                raise _Undecided("It gave way to other checks. Submit the project again.")
            next_look = time.monotonic() + _QUEUE_POLL_SECONDS

    owl = toolchain.owl()
    limits = replace(context.limits, seconds=min(context.limits.seconds, context.settings.search_seconds))
    arguments = ["attack", *context.lay_out_project(), "--sessions", str(context.job.sessions), "--format", "json"]
    result = Sandbox(context.scratch, limits, [owl]).run([owl, *arguments], context.log, tick)
    try:
        report = AttackReport.model_validate_json(result.stdout)
    except ValidationError:
        report = None
    if report is None or result.status not in _EXIT_STATUSES[report.verdict]:
        raise _Undecided(f"`owl attack` exited with status {result.status} and no verdict.")
    return report, result.stdout
