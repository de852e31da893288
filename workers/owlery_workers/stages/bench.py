"""Times each def of the honest run."""

from owlery_core.reports import Bench
from owlery_workers.stages.context import Context, counted


def run(context: Context) -> str:
    figures = context.run_protocol("bench")
    context.publish("bench.json", figures)
    return f"{counted(len(Bench.model_validate_json(figures).defs), 'def')} timed"
