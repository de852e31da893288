"""What the built crate says of its honest run. Its own `cargo test` goes by the same verdict."""

from typing import NoReturn

from owlery_core.reports import Diagnostic, Judgement, Stop
from owlery_workers.stages.context import Context, Stopped

_OUTCOMES = {"failed": "fails", "blocked": "waits for ever", "not run": "cannot start a step"}


def passes(judgement: Judgement) -> bool:
    return judgement.verdict in ("completed", "one-sided")


def stop(context: Context, judgement: Judgement) -> NoReturn:
    diagnostic = _diagnostic(context, judgement)
    context.add_diagnostic(diagnostic)
    if judgement.verdict == "failed":
        raise Stopped("rejected", f"The protocol does not work: {diagnostic.message}.")
    raise Stopped("undecided", f"The protocol may not work: {diagnostic.message}. Write a scenario in Owl.toml.")


def _diagnostic(context: Context, judgement: Judgement) -> Diagnostic:
    cause, *effects = judgement.stops
    is_guess = judgement.verdict == "undecided"
    lines = context.job.program.lines_of(cause.file)
    text = lines[cause.line - 1] if cause.line <= len(lines) else ""
    run = "the honest run" if judgement.scenario == "honest run" else f"the scenario `{judgement.scenario}`"
    return Diagnostic(
        code="honest-run",
        severity="error",
        undecided=is_guess,
        message=f"in {run}, {_in_words(cause)}",
        file=cause.file,
        line=cause.line,
        column=len(text) - len(text.lstrip()) + 1,
        end_line=cause.line,
        end_column=len(text) + 1,
        notes=[*map(_in_words, effects), *(f"the run guessed {guess}" for guess in judgement.guesses)],
        help="write a `[[scenario]]` in Owl.toml that says who runs what, and on which arguments" if is_guess else None,
    )


def _in_words(stop: Stop) -> str:
    return f"`{stop.party}` {_OUTCOMES[stop.outcome]}: {stop.reason}"
