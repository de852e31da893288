"""What docs/operating.md promises an operator."""

import json
import re
import shutil
import stat
import subprocess

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from owlery_core.settings import Settings
from owlery_core.store.tables import metadata
from support.client import Client
from support.deployment import CHECKOUT
from support.programs import SEALED
from support.waiting import eventually


def test_the_migrations_give_the_schema_that_the_code_uses(server):
    with server.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_every_setting_is_documented():
    documented = set(re.findall(r"^\| `OWLERY_(\w+)`", (CHECKOUT / "docs/operating.md").read_text(), re.MULTILINE))
    assert documented - {"OWL"} == {name.upper() for name in Settings.model_fields}


def test_json_logs_carry_the_job_id(deploy):
    server = deploy(log_format="json", build_slots=0).start()
    with Client(server.url) as client:
        job_id = client.run(SEALED)["id"]
    eventually(lambda: "succeeded" in server.api.log)
    lines = [json.loads(line) for line in server.api.log.splitlines() if not line.startswith("Owlery is at")]
    assert [line["message"] for line in lines if line["job"] == job_id][-1] == "succeeded"


def test_a_backup_of_a_running_service_restores_everything(deploy, parts, need, tmp_path):
    need("sqlite3")
    old, new = deploy(parts, build_slots=0).start(), deploy(parts, build_slots=0)
    with old.new_owner() as client:
        project = client.put("/projects/p", json={"name": "P", "files": {"main.owl": SEALED}, "revision": 0}).json()
        job = client.run(SEALED)
        report, events = client.artifact(job["id"], "check.json"), list(client.events(job["id"]))
        keys = client.get("/attestation-keys").text

    new.data.mkdir()
    if parts:
        subprocess.run(["pg_dump", "-Fc", "-f", tmp_path / "dump", old.variables["OWLERY_DATABASE_URL"]], check=True)
        subprocess.run(["pg_restore", "-d", new.variables["OWLERY_DATABASE_URL"], tmp_path / "dump"], check=True)
        for path in old.stored_artifacts():
            new.object_store.put(path, old.object_store.get(path).bytes())
    else:
        subprocess.run(["sqlite3", old.data / "owlery.db", f".backup {new.data}/owlery.db"], check=True)
        shutil.copytree(old.data / "artifacts", new.data / "artifacts")
    shutil.copy(old.data / "signing-key.pem", new.data)
    old.stop()

    with Client(new.start().url, client.token) as client:
        assert (client.get("/projects/p").json(), client.job(job["id"])) == (project, job)
        assert (client.artifact(job["id"], "check.json"), list(client.events(job["id"]))) == (report, events)
        assert client.get("/attestation-keys").text == keys
        assert client.run(SEALED + "\n")["status"] == "succeeded"
    private = [path for name in ("owlery.db*", "artifacts", "signing-key.pem") for path in new.data.glob(name)]
    assert [path.name for path in private if path.stat().st_mode & stat.S_IRWXO] == []
