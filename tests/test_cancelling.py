"""Nobody ends a job that is another caller's. These servers have no workers, so their jobs stay queued."""

import pytest
from sqlalchemy import select

from owlery_core.store.tables import project_runs
from support.client import Client, detail
from support.programs import SEALED, distinct


@pytest.fixture(scope="module")
def public(parts, deploy_for_module):
    server = deploy_for_module(parts, access="anonymous")
    server.start_api()
    return server


@pytest.fixture
def strangers(public):
    with Client(public.url) as one, Client(public.url) as other:
        yield one, other


def key(text):
    return {"Idempotency-Key": text}


def cancel(client, job_id, **query):
    return client.post(f"/jobs/{job_id}/cancel", params=query)


def test_strangers_with_the_same_sources_each_cancel_only_their_own_job(strangers):
    (one, other), source = strangers, distinct()
    mine, theirs = one.submit(source), other.submit(source)
    assert cancel(other, theirs).json()["status"] == "cancelled"
    assert one.job(mine)["status"] == "queued"
    assert cancel(one, mine).json()["status"] == "cancelled"


def test_a_stranger_who_has_the_same_idempotency_key_cannot_cancel(strangers):
    (one, other), source = strangers, distinct()
    mine = one.submit(source, headers=key("1"))
    assert other.submit(source, headers=key("1")) == mine, "it cannot be told from a retry"
    for query in ({"submission": "1"}, {}, {}):
        assert "more than one request" in detail(cancel(other, mine, **query), 409)
    assert one.job(mine)["status"] == "queued"


def test_a_stranger_cannot_spoil_an_idempotency_key_in_advance(strangers):
    (one, other), source = strangers, distinct()
    other.submit(distinct(), headers=key("2"))
    cancel(other, other.submit(source, headers=key("2"))).raise_for_status()
    assert one.job(one.submit(source, headers=key("2")))["status"] == "queued"


def test_a_stranger_changes_nothing_of_an_owners(public, strangers):
    with public.new_owner() as owner:
        job = owner.job(owner.submit(SEALED, project="p"))
        stranger = strangers[0]
        assert stranger.submit(SEALED, project="p") != job["id"]
        assert detail(cancel(stranger, job["id"]), 404)
        for method, path in [("PUT", "/projects/p"), ("DELETE", "/projects/p"), ("POST", "/projects/p/badge")]:
            assert detail(stranger.request(method, path, json={}), 401)
        assert owner.job(job["id"]) == job
    with public.database.read() as connection:
        assert connection.scalars(select(project_runs.c.job)).all() == [job["id"]]


def test_a_withdrawn_submission_ends_its_job_only_if_it_was_the_last(public):
    with public.new_owner() as owner:
        [job_id] = {owner.submit(SEALED, headers=key(name)) for name in ("first", "second", "second")}
        for name in ("first", "first", "unknown"):
            assert cancel(owner, job_id, submission=name).json()["status"] == "queued"
        assert cancel(owner, job_id, submission="second").json()["status"] == "cancelled"


def test_a_submission_with_no_key_keeps_a_job_until_its_owner_cancels_it(public):
    with public.new_owner() as owner:
        job_id = owner.submit(SEALED, headers=key("first"))
        assert owner.submit(SEALED) == job_id
        assert cancel(owner, job_id, submission="first").json()["status"] == "queued"
        assert cancel(owner, job_id).json()["status"] == "cancelled"


def test_strangers_share_a_verdict_once_it_cannot_be_cancelled(deploy):
    server = deploy(access="anonymous", build_slots=0).start()
    with Client(server.url) as one, Client(server.url) as other:
        job = one.run(SEALED)
        repeat = other.post_job(SEALED)
        assert (repeat.status_code, repeat.json(), cancel(other, job["id"]).json()) == (200, job, job)
