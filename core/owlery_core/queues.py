"""The queue only wakes workers; the database says what there is to do."""

import logging
import sqlite3
from functools import partial
from pathlib import Path
from typing import Literal, get_args

import kombu
from celery import Celery
from kombu.transport import sqlalchemy as sql_transport

from owlery_core import tls
from owlery_core.schemas import StageName
from owlery_core.settings import Settings

Queue = Literal["check", "build"]
QUEUES: tuple[Queue, ...] = get_args(Queue)
WAKE_TASK = "owlery.wake"

log = logging.getLogger(__name__)


def queue_for(through: StageName) -> Queue:
    """Checks have their own queue, so that a build never delays one."""
    return "check" if through == "check" else "build"


class SqliteTransport(sql_transport.Transport):
    """Kombu's own looks for messages once a second, and a check would wait for that."""

    polling_interval = 0.04


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=30, check_same_thread=False)
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")  # A message that a power cut loses is sent again.
    return connection


def celery_app(settings: Settings) -> Celery:
    app = Celery("owlery", set_as_current=False)
    app.conf.update(
        task_acks_late=True,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
    )
    if settings.broker_url:
        options = {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0}
        app.conf.update(broker_url=tls.checked_redis(settings.broker_url), broker_transport_options=options)
    else:
        path = settings.data_dir.resolve() / "queue.db"
        app.conf.update(
            broker_url=f"sqlite:///{path}",
            broker_transport=f"{__name__}:SqliteTransport",
            broker_transport_options={"creator": partial(_connect, path)},  # Kombu passes it to SQLAlchemy.
        )
    return app


def create_embedded(settings: Settings) -> None:
    """Before any worker starts: Kombu makes its tables and rows at first use, and two processes would collide."""
    app = celery_app(settings)  # It refuses a bad URL here, where the operator sees it, and not in each worker.
    if not settings.broker_url:
        with app.connection() as connection:
            for queue in QUEUES:
                kombu.Queue(queue).declare(channel=connection.default_channel)


def purge(app: Celery, queue: Queue) -> None:
    """Removes the queue's messages. On SQLite, Kombu keeps even those that it has delivered until this is called."""
    try:
        with app.connection() as connection:
            kombu.Queue(queue).bind(connection.default_channel).purge()
    except Exception as error:
        log.warning("Could not reach the queue: %s", error)


def wake(app: Celery, queue: Queue) -> None:
    """A lost message loses nothing: housekeeping sends another while a job waits."""
    try:
        app.send_task(WAKE_TASK, args=[queue], queue=queue, ignore_result=True)
    except Exception as error:
        log.warning("Could not reach the queue: %s", error)
