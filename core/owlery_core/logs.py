"""Logging as text or as JSON lines, each with the id of the job in hand."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime

from owlery_core.settings import Settings

current_job: ContextVar[str | None] = ContextVar("current_job", default=None)


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        job = f"job {job_id}: " if (job_id := current_job.get()) else ""
        return f"{self.formatTime(record, '%H:%M:%S')} {record.levelname.lower()} {job}{super().format(record)}"


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname.lower(),
            "logger": record.name,
            "job": current_job.get(),
            "message": super().format(record),
        }
        return json.dumps(line)


def configure(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if settings.log_format == "json" else _Text())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in ("owlery", "owlery_api", "owlery_core", "owlery_workers"):
        logging.getLogger(name).setLevel(logging.INFO)
