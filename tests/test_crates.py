"""What a job's crate is called, and what happens when it replaces an earlier one."""

import json
import tomllib

import pytest
import tomli_w

from owlery_core import archives, toolchain
from owlery_workers.cargo import _without_the_protocol
from support.client import Client
from support.crates import cargo, unpacked
from support.deployment import owlery
from support.programs import SEALED


@pytest.fixture(scope="module")
def api(local_server):
    with Client(local_server.url) as client:
        yield client


def crate_files(listing):
    return {file["path"]: file["text"] for file in json.loads(listing)["files"]}


def crate_name(api, job):
    assert job["status"] == "succeeded", job
    return tomllib.loads(crate_files(api.artifact(job["id"], "crate-files.json"))["Cargo.toml"])["package"]["name"]


@pytest.mark.parametrize(
    ("entry", "target"),
    [("Sealed note/main.owl", "."), ("note/relay.owl", "relay.owl"), ("protocol/main.owl", "main.owl")],
)
def test_a_run_makes_the_crate_that_owl_compile_does(api, tmp_path, entry, target):
    folder = (tmp_path / entry).parent
    folder.mkdir()
    (tmp_path / entry).write_text(SEALED)
    result = owlery("run", target, "--server", api.url, "--through", "compile", "--out", tmp_path / "out", cwd=folder)
    assert result.returncode == 0, result.stdout + result.stderr
    variables = {"OWL_Z3": str(toolchain.z3())}
    result = owlery(
        "compile", target, "--out", tmp_path / "crate", program=toolchain.owl(), cwd=folder, variables=variables
    )
    assert result.returncode == 0, result.stderr
    files = crate_files((tmp_path / "out/crate-files.json").read_text())
    assert files == {path: (tmp_path / "crate" / path).read_text() for path in files}


def test_a_crate_is_named_for_the_request_the_archives_folder_or_the_program(api):
    assert crate_name(api, api.run(SEALED, "compile", name="Sealed note")) == "sealed-note-protocol"
    archive = archives.pack("postcard", {"main.owl": SEALED.encode()})
    job = api.post("/jobs/archive", params={"through": "compile"}, content=archive).json()
    assert crate_name(api, api.outcome(job["id"])) == "postcard-protocol"
    assert crate_name(api, api.run(SEALED, "compile")) == "alice-bob-protocol"


@pytest.mark.parametrize("name", ["..", "../../up", "/", "--root", "é" * 200])
def test_any_name_gives_a_crate(api, name):
    assert crate_name(api, api.run(SEALED, "compile", name=name)).endswith("-protocol")


def test_an_archive_unpacked_over_another_is_the_one_that_is_built(api, tmp_path):
    """Forwards and back again, so that no order of files' times could pass."""
    for byte in ("01", "02", "01"):
        job = api.run(f"locality a\ndef greet() @ a : Unit = output 0x{byte}\n", "build", name="greeting")
        crate = unpacked(api, job, tmp_path)
        result = cargo(crate, "run", "--locked", "--example", "run", "trace")
        assert result.returncode == 0, result.stderr
        assert [message["bytes"] for message in json.loads(result.stdout)["messages"]] == [byte]
        # As if an earlier crate had had these files.
        for stale in ("runtime/build.rs", "runtime/src/main.rs", "runtime/src/gone.rs", "src/gone.rs"):
            (crate / stale).write_text('compile_error!("left over");')
    assert cargo(crate, "build", "--locked").returncode == 0


def test_a_job_compiles_its_own_crate_and_nothing_else(api):
    for name in ("first", "second"):  # The first may have to prepare the runtime.
        job = api.run(SEALED, "build", name=name)
        assert job["status"] == "succeeded", job
    lines = [line for event in api.events(job["id"]) for line in event.get("lines", [])]
    assert [line.split()[1] for line in lines if line.split()[:1] == ["Compiling"]] == ["second-protocol"]


def test_one_prepared_runtime_serves_crates_with_and_without_optional_primitives(api):
    files = crate_files(api.artifact(api.run(SEALED, "compile")["id"], "crate-files.json"))
    plain = {path: text.encode() for path, text in files.items()}
    manifest = tomllib.loads(files["Cargo.toml"])
    manifest["dependencies"]["owl-runtime"]["features"] = ["kem"]
    prepared = _without_the_protocol(plain)
    assert prepared == _without_the_protocol({**plain, "Cargo.toml": tomli_w.dumps(manifest).encode()})
    assert "kem" in tomllib.loads(prepared["Cargo.toml"].decode())["dependencies"]["owl-runtime"]["features"]
