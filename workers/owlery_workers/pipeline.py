"""Takes one attempt at a job through its stages, to exactly one end."""

import logging
import threading
import time

from owlery_core import logs, scratch
from owlery_core.errors import MissingTool, StoreFault, Unavailable
from owlery_core.sandbox import LimitExceeded
from owlery_core.schemas import FinalStatus, Stage, StageEvent
from owlery_core.settings import Settings
from owlery_core.store.artifacts import ArtifactStore
from owlery_core.store.attempts import Attempt, Superseded
from owlery_workers import search
from owlery_workers.reporter import Cancelled, Interrupted, Reporter
from owlery_workers.stages import bench, build, check, compile, verify
from owlery_workers.stages.context import Context, Products, Stopped

_STAGES = {"check": check.run, "compile": compile.run, "verify": verify.run, "build": build.run, "bench": bench.run}

log = logging.getLogger(__name__)


def run(attempt: Attempt, settings: Settings, artifacts: ArtifactStore, interrupt: threading.Event) -> None:
    """Raises a `StoreFault` if the database would not record the end."""
    token = logs.current_job.set(attempt.job_id)
    reporter = Reporter(attempt, settings, interrupt)
    try:
        with reporter.heartbeat():
            try:
                status, error = _run_stages(attempt, settings, artifacts, reporter)
                if reporter.progress.stages[0].status == "rejected":
                    status = search.run(attempt, settings, artifacts, reporter)
            except Interrupted:
                reporter.release()
                log.info("queued again, since this worker is stopping")
            else:
                reporter.finish(status, error)
                log.info("%s%s", status, f": {error}" if error else "")
    except Superseded:
        log.warning("attempt %d is no longer this worker's", attempt.number)
    finally:
        logs.current_job.reset(token)


def _run_stages(
    attempt: Attempt, settings: Settings, artifacts: ArtifactStore, reporter: Reporter
) -> tuple[FinalStatus, str | None]:
    products = Products()
    for stage in reporter.progress.stages:
        if stage.status == "skipped":
            break
        started = time.monotonic()
        _announce(reporter, stage, status="running")
        try:
            reporter.raise_if_stopped()
            with scratch.scratch_folder(settings.scratch) as folder:
                context = Context(stage.name, attempt, settings, artifacts, reporter, products, folder)
                status, detail = "succeeded", _run_stage(context)
        except (Interrupted, Superseded):
            raise
        except Exception as error:
            ending = _ending(error, stage)
            _announce(reporter, stage, status=ending.status, detail=ending.reason, ms=_ms_since(started))
            # The checker's rejections speak for themselves, in their diagnostics.
            return ending.status, None if ending.status == "rejected" and stage.name != "build" else ending.reason
        _announce(reporter, stage, status=status, detail=detail, ms=_ms_since(started))
    return "succeeded", None


def _run_stage(context: Context) -> str:
    try:
        return _STAGES[context.stage](context)
    except Stopped as ending:
        if ending.status != "rejected":
            scratch.probe(context.settings.scratch)  # A tool that could not write blames something else.
        raise


def _ms_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)


def _announce(reporter: Reporter, stage: Stage, **changes: object) -> None:
    for name, value in changes.items():
        setattr(stage, name, value)
    reporter.emit(StageEvent(stage=stage.model_copy()))


def _ending(error: Exception, stage: Stage) -> Stopped:
    match error:
        case Stopped():
            return error
        case Cancelled():
            return Stopped("cancelled", None)
        case LimitExceeded():
            return Stopped("undecided", f"The {stage.name} stage was stopped. {error}")
        case MissingTool():
            return Stopped("undecided", str(error))
        case StoreFault():
            log.error("%s", error.for_operators)
            return Stopped("failed", str(error))
        case Unavailable():
            return Stopped("failed", str(error))
    log.error("The %s stage failed", stage.name, exc_info=error)
    cause = error.strerror if isinstance(error, OSError) and error.strerror else "the server's log has the cause"
    return Stopped("failed", f"The {stage.name} stage failed: {cause}.")
