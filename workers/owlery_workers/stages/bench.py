"""Times each def of the honest run."""

import json

from owlery_workers.stages.context import Context, counted


def run(context: Context) -> str:
    figures = context.run_protocol("bench")
    context.publish("bench.json", figures)
    return f"{counted(len(json.loads(figures)['defs']), 'def')} timed"
