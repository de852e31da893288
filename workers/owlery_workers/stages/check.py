"""Proves the Owl program secure."""

from owlery_core.proofs import all_allowed, holes_in, in_words, proof_on
from owlery_core.reports import CheckReport
from owlery_core.scratch import read_files
from owlery_workers.stages.context import PROOFS, Context, Stopped, counted, require_acceptance


def run(context: Context) -> str:
    (context.scratch / PROOFS).mkdir()
    report, printed = context.owl(["check", *context.lay_out_project(), *context.hole_options], CheckReport)
    context.reporter.progress.assumptions = [*report.assumptions]
    context.reporter.progress.goals = report.report.goals
    context.publish("check.json", printed)
    require_acceptance(report)
    if not all_allowed(report.assumptions):
        raise Stopped("failed", "`owl check` accepted a proof with a hole that was not allowed.")
    context.products.proofs = read_files(context.scratch / PROOFS)
    if proof_on(report.assumptions) == "empty":
        return in_words(report.assumptions)
    proved = (
        f"{counted(sum(item.status == 'proved' for item in report.report.defs), 'def')} {in_words(report.assumptions)}"
    )
    others = len(report.assumptions) - len(holes_in(report.assumptions))
    return f"{proved}, on {counted(others, 'assumption')}" if others else proved
