"""Proves the Owl program secure."""

from owlery.reports import CheckReport
from owlery_workers.scratch import read_files
from owlery_workers.stages.context import PROOFS, Context, counted, require_acceptance


def run(context: Context) -> str:
    (context.scratch / PROOFS).mkdir()
    report, printed = context.owl(["check", *context.lay_out_project()], CheckReport)
    context.reporter.progress.assumptions = report.assumptions
    context.publish("check.json", printed)
    require_acceptance(report)
    context.products.proofs = read_files(context.scratch / PROOFS)
    proved = f"{counted(sum(item.status == 'proved' for item in report.report.defs), 'def')} proved"
    return f"{proved}, on {counted(len(report.assumptions), 'assumption')}" if report.assumptions else proved
