"""The embedded queue, which Kombu keeps in SQLite."""

import sqlite3
from contextlib import closing

from support.client import Client
from support.programs import distinct
from support.waiting import eventually


def mentions_of_the_task(server):
    with closing(sqlite3.connect(server.data / "queue.db", timeout=30)) as database:
        return sum("owlery.wake" in statement for statement in database.iterdump())


def test_messages_are_kept_while_a_job_waits_and_no_longer(deploy):
    server = deploy(silence_seconds=2)
    server.start_api()
    with Client(server.url) as client:
        job_id = client.submit(distinct())
        # The API sends one more wake-up every half second, so it has had its turn to purge by the tenth.
        eventually(lambda: mentions_of_the_task(server) >= 10)
        server.start_workers()
        assert client.outcome(job_id)["status"] == "succeeded"
        eventually(lambda: mentions_of_the_task(server) == 0)
