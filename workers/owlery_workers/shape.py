"""The limits on nesting and on statements, which only the parser can measure, applied before a job is queued."""

from dataclasses import replace

from pydantic import ValidationError

from owlery import toolchain
from owlery.errors import Invalid
from owlery.reports import Report
from owlery.settings import Settings
from owlery.sources import Program
from owlery_workers.sandbox import LimitExceeded, Limits, Sandbox
from owlery_workers.scratch import scratch_folder, write_files

_BRACKET_DEPTH = 256
_STATEMENTS = 10_000
_SECONDS = 5


def _might_exceed(text: str) -> bool:
    return len(text) > _STATEMENTS or sum(map(text.count, "([{<")) > _BRACKET_DEPTH


def refuse_past_limits(program: Program, settings: Settings) -> None:
    """Whatever else is wrong with the program, or with this run of the parser, the job itself reports."""
    if not any(map(_might_exceed, program.files.values())):
        return
    owl = toolchain.owl()
    command = [str(owl), "check", f"./{program.entry}", "--root", ".", "--syntax-only", "--format", "json"]
    with scratch_folder(settings.scratch) as scratch:
        write_files(scratch, {path: text.encode() for path, text in program.files.items()})
        box = Sandbox(scratch, replace(Limits.for_stages(settings), seconds=_SECONDS), [owl])
        try:
            report = Report.model_validate_json(box.run(command).stdout)
        except (LimitExceeded, ValidationError):
            return
    for found in report.diagnostics:
        if found.code == "limit":
            raise Invalid(f"{found.file!r}, line {found.line}, is {found.message}.")
