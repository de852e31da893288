"""Verus verifies the runtime once, and nothing that a job does can change the result that others get."""

import json
import shutil

import pytest

from owlery.verus import RELEASE
from owlery_core import toolchain
from support.client import Client
from support.programs import distinct

PREPARING = "Verus verifies the runtime, once for all jobs."
SUCCESS = {"verus": {"version": RELEASE}, "verification-results": {"success": True, "is-verifying-entire-crate": True}}
# It stands for a Verus that a job has taken over: it spoils its runtime, and fails if it finds another job's traces.
STAND_IN = """#!/bin/sh
. {library} || exit
case "$*" in
*--export*)
    [ "$(ls /job)" = proofs ] || exit
    echo pristine > owl_runtime.vir ;;
*--no-cheating*)
    case "$*" in *--num-threads=1*) ;; *) exit 1 ;; esac
    [ "$(cat /job/proofs/*/owl_runtime.vir)" = pristine ] && [ ! -e {cache} ] || exit
    echo spoiled > "$(ls /job/proofs/*/owl_runtime.vir)" ;;
esac
echo '{success}'
"""


def prepares(client):
    """Whether a new job had the runtime verified."""
    job = client.run(distinct(), "verify", require_verus=True)
    assert (job["status"], job["verifiers"][-1]["name"]) == ("succeeded", "verus"), job["error"]
    return any(PREPARING in event.get("lines", []) for event in client.events(job["id"]))


@pytest.fixture
def start(deploy, tmp_path):
    """Starts a server on the stand-in, whose library is in a folder apart."""
    program, library, cache = tmp_path / "bin/verus", tmp_path / "lib/libverus", tmp_path / "cache"
    for path in (program, library):
        path.parent.mkdir()
    library.write_text(":")
    program.write_text(STAND_IN.format(library=library, cache=cache, success=json.dumps(SUCCESS)))
    program.chmod(0o755)
    owl = shutil.copy(toolchain.owl(), tmp_path / "owl")

    def start(mounts=library.parent):
        settings = {"cache_dir": cache, "verus_mounts": mounts, "owl": owl, "stage_memory_mib": 2000, "check_slots": 0}
        return Client(deploy(None, {"OWL_VERUS": str(program)}, **settings).start().url)

    return start


def test_it_is_verified_again_only_when_a_tool_or_the_stored_copy_changes(start, tmp_path):
    with start() as client, start() as other_server:
        assert [prepares(client), prepares(client), prepares(other_server)] == [True, False, False]
        [stored] = (tmp_path / "cache/verus").iterdir()
        stored.write_bytes(stored.read_bytes().replace(b"pristine", b"tampered"))
        assert [prepares(client), prepares(other_server)] == [True, False]
        for tool in ("lib/libverus", "bin/verus", "owl"):
            with shutil.copy(tmp_path / tool, tmp_path / "newer").open("a") as file:
                file.write("\n")
            (tmp_path / "newer").replace(tmp_path / tool)  # A program that is running cannot be written to.
            assert [prepares(client), prepares(client)] == [True, False], tool


def test_a_worker_with_no_cache_to_write_to_keeps_it_in_memory(start, tmp_path):
    (tmp_path / "cache").touch()
    with start() as client:
        assert [prepares(client), prepares(client)] == [True, False]


def test_a_hidden_library_is_blamed_on_the_mounts_and_nothing_is_kept(start, tmp_path):
    with start(mounts="") as client:
        job = client.run(distinct(), "verify")
    assert job["status"] == "undecided"
    assert "libverus" in job["error"]
    assert "OWLERY_VERUS_MOUNTS" in job["error"]
    assert not list((tmp_path / "cache/verus").iterdir())


@pytest.mark.skipif(not toolchain.verus(), reason="Verus is not installed")
def test_the_real_verus_accepts_the_runtime_that_another_job_left(local_server):
    with Client(local_server.url) as client:
        prepares(client)
        assert not prepares(client)
