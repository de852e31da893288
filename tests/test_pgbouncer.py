"""The service through a real PgBouncer with its default settings, but for the pool's mode and size."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from sqlalchemy import text

from support.backends import Backend, Postgres
from support.programs import distinct


class PgBouncer(Backend):
    user = Postgres.user

    def __init__(self, postgres, mode):
        super().__init__()
        self.folder.chmod(0o755)
        (self.folder / "users").write_text('"owlery" ""\n')
        # Round robin gives a client another session for each transaction, as a busy pool would.
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = users\npool_mode = {mode}\nserver_round_robin = 1\n"
            f"default_pool_size = {3 if mode == 'transaction' else 50}\n"
        )

    def command(self):
        return ["pgbouncer", "pgbouncer.ini"]

    def url(self, database):
        return f"postgresql://owlery@127.0.0.1:{self.port}/{database}"

    def answers(self):
        psycopg.connect(self.url("postgres")).close()
        return True


@pytest.fixture(params=["session", "transaction"])
def pooler(request, need, backends):
    need("pgbouncer")
    pooler = PgBouncer(backends.postgres, request.param)
    yield pooler.start()
    pooler.remove()


def test_migrations_jobs_and_streams_work_through_it(pooler, backends, deploy):
    url = pooler.url(backends.postgres.fresh_url().rpartition("/")[2])
    server = deploy(backends, database_url=url, access="token", build_slots=0)
    with ThreadPoolExecutor(8) as threads:
        started = [threads.submit(server.command, "token", "list") for _ in range(2)]
        assert [command.result().stderr for command in started] == ["", ""], "both migrate, under one lock"
        server.start()
        with server.new_owner() as client:

            def last_status(_):
                return list(client.events(client.submit(distinct())))[-1]["status"]

            assert set(threads.map(last_status, range(12))) == {"succeeded"}
            assert client.get(f"{client.url}/readyz").status_code == 200
    timeout = text("SHOW idle_in_transaction_session_timeout")
    with server.database.write() as connection:
        assert connection.scalar(timeout) == "10s"
    for _ in range(3):
        with server.database.read() as connection:
            assert connection.scalar(timeout) == "0", "the pool's other users must not inherit the setting"
            assert connection.scalar(text("SELECT count(*) FROM pg_prepared_statements")) == 0
    assert not any(word in process.log for process in server.processes for word in ("error", "warning"))
