"""What the first release stored opens whole, and claims no more than it proved."""

import json
import shutil
import sqlite3
from contextlib import closing

import httpx
import pytest
from alembic import command, config
from sqlalchemy import MetaData, create_engine, insert, select

from owlery_core.store.database import MIGRATIONS
from support.client import Client
from support.deployment import CHECKOUT, owlery

STORED = CHECKOUT / "tests/stored"
HANDED_OUT = json.loads((STORED / "handed-out.json").read_text())


def copy_tables(source, database):
    """Into the first schema on PostgreSQL, which cannot read SQLite's dump."""
    engine, old, new = create_engine(f"sqlite:///{source}"), MetaData(), MetaData()
    with engine.connect() as reading, database.write() as writing:
        options = config.Config(attributes={"connection": writing})
        options.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(options, "0001")
        old.reflect(reading)
        new.reflect(writing)
        for table in old.sorted_tables:
            if table.name != "alembic_version" and (rows := reading.execute(select(table)).mappings().all()):
                writing.execute(insert(new.tables[table.name]), [dict(row) for row in rows])
        for table in ("jobs", "project_runs"):
            writing.exec_driver_sql(f"SELECT setval('{table}_seq_seq', max(seq)) FROM {table}")
    engine.dispose()


@pytest.fixture(scope="module")
def upgraded(parts, deploy_for_module):
    server = deploy_for_module(parts, retention_days=36_500)
    shutil.copytree(STORED / "artifacts", server.data / "artifacts")
    with closing(sqlite3.connect(server.data / "owlery.db")) as connection:
        connection.executescript((STORED / "owlery.sql").read_text())
    if parts:
        copy_tables(server.data / "owlery.db", server.database)
        for path in STORED.glob("artifacts/*/*"):
            server.object_store.put(f"{path.parent.name}/{path.name}", path.read_bytes())
    server.start_api()
    with Client(server.url) as client:
        yield client


@pytest.mark.parametrize(
    ("project", "proof", "badge"),
    [
        ("proved", "complete", "checked"),
        ("hole", "incomplete", "undecided"),
        ("vacuous", "incomplete", "undecided"),
        ("empty", "empty", "nothing to prove"),
    ],
)
def test_a_stored_job_opens_whole_and_shows_its_holes(upgraded, project, proof, badge):
    [listed] = upgraded.get("/jobs", params={"project": project}).json()["items"]
    job = upgraded.job(listed["id"])
    assert (job["status"], job["proof"], listed["proof"]) == ("succeeded", proof, proof)
    assert f'"owlery: {badge}"' in httpx.get(upgraded.post(f"/projects/{project}/badge").json()["url"]).text
    assert json.loads(upgraded.artifact(job["id"], "check.json"))["verdict"] == "accepted"
    assert list(upgraded.events(job["id"]))[-1]["status"] == "succeeded"
    files = upgraded.get(f"/projects/{project}").json()["files"]
    assert upgraded.get(f"/jobs/{job['id']}/sources").json()["files"] == files
    assert upgraded.post_job(files).status_code == 202, "the stored verdict is not given to a new request"


def test_stored_tokens_projects_shares_and_badges_open_whole(upgraded):
    tokens = HANDED_OUT["tokens"]
    with Client(upgraded.url, tokens["ada"]) as ada, Client(upgraded.url, tokens["bea"]) as bea:
        edited, tutorial = (ada.get(f"/projects/{listed['id']}").json() for listed in ada.get("/projects").json())
        assert (edited["name"], edited["files"]) == ("Edited offline", {"main.owl": "// sent: é🦉"})
        assert (tutorial["id"], list(tutorial["files"])) == ("tutorial-1", ["main.owl"])
        assert bea.get("/projects").json() == []
        assert bea.get(f"/shares/{HANDED_OUT['share']}").json()["files"] == edited["files"]
        change = {"name": "Renamed", "files": edited["files"], "revision": edited["revision"]}
        assert ada.put(f"/projects/{edited['id']}", json=change).json()["lineage"][1:] == edited["lineage"]
    with Client(upgraded.url, tokens["revoked"]) as revoked:
        assert revoked.get("/projects").status_code == 401
    assert '"owlery: checked"' in upgraded.get(f"/badges/{HANDED_OUT['badge']}").text


@pytest.mark.parametrize(
    ("name", "options", "status", "claim"),
    [
        ("proved", [], 0, "proved"),
        ("hole", [], 3, "undecided, since the proof has a hole that was not allowed"),
        ("hole", ["--allow-holes"], 0, "proved, assuming the hole at main.owl:4"),
        ("empty", [], 3, "there is nothing to prove"),
    ],
)
def test_a_stored_attestation_is_verified_and_shows_its_holes(name, options, status, claim):
    result = owlery("attest", "verify", "crate.tar.gz", "--key", "../server.pem", *options, cwd=STORED / name)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (status, f"crate.tar.gz is attested: {claim}.")
