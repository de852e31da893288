"""The queue only wakes workers; the database says what there is to do."""

import json
import logging
from queue import Empty
from typing import Any, Literal, get_args

import kombu
from celery import Celery
from kombu.transport import sqlalchemy as sql_transport
from sqlalchemy import Engine, text
from sqlalchemy.exc import OperationalError

from owlery_core import tls
from owlery_core.schemas import StageName
from owlery_core.settings import Settings
from owlery_core.store.database import sqlite_engine

Queue = Literal["check", "build"]
QUEUES: tuple[Queue, ...] = get_args(Queue)
WAKE_TASK = "owlery.wake"

log = logging.getLogger(__name__)


def queue_for(through: StageName) -> Queue:
    """Checks have their own queue, so that a build never delays one."""
    return "check" if through == "check" else "build"


class _SqliteChannel(sql_transport.Channel):
    """Kombu's own keeps every message for ever, and it costs too much for a burst of jobs or a frequent poll."""

    _TAKE = text(
        "DELETE FROM kombu_message WHERE id = (SELECT min(m.id) FROM kombu_message m"
        " JOIN kombu_queue q ON q.id = m.queue_id WHERE q.name = :queue) RETURNING payload"
    )

    _PUT = text(
        "INSERT INTO kombu_message (visible, version, payload, queue_id)"
        " SELECT true, 1, :payload, id FROM kombu_queue WHERE name = :queue"
    )

    def _engine_from_config(self) -> Engine:
        assert self.connection.client
        return sqlite_engine(str(self.connection.client.hostname), durable=False)

    def _put(self, queue: str, payload: object, **options: object) -> None:  # type: ignore[override]
        engine, _ = self._open()
        with engine.begin() as connection:
            connection.execute(self._PUT, {"queue": queue, "payload": json.dumps(payload)})

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        engine, _ = self._open()
        try:
            with engine.begin() as connection:
                payload = connection.scalar(self._TAKE, {"queue": queue})
        except OperationalError:
            raise Empty from None  # The message stays until the disk takes writes again.
        if payload is None:
            raise Empty
        return json.loads(payload)


class SqliteTransport(sql_transport.Transport):
    Channel = _SqliteChannel
    polling_interval = 0.04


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
        url = f"sqlite:///{settings.data_dir.resolve() / 'queue.db'}"
        app.conf.update(broker_url=url, broker_transport=f"{__name__}:SqliteTransport")
    return app


def create_embedded(settings: Settings) -> None:
    """Before any worker starts: Kombu makes its tables and rows at first use, and two processes would collide."""
    app = celery_app(settings)  # It refuses a bad URL here, where the operator sees it, and not in each worker.
    if not settings.broker_url:
        with app.connection() as connection:
            for queue in QUEUES:
                kombu.Queue(queue).declare(channel=connection.default_channel)


def wake(app: Celery, queue: Queue) -> None:
    """A lost message loses nothing: housekeeping sends another while a job waits."""
    try:
        app.send_task(WAKE_TASK, args=[queue], queue=queue, ignore_result=True)
    except Exception as error:
        log.warning("Could not reach the queue: %s", error)
