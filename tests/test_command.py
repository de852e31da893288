"""`owlery run`, `doctor` and `toolchain`, as a terminal or a pipeline calls them."""

import json
import shutil
import signal
import socket
import subprocess
import zipfile
from contextlib import ExitStack, closing, contextmanager
from xml.etree import ElementTree

import psutil
import pytest

from owlery.verus import RELEASE
from owlery_core.toolchain import digest, verus
from support.backends import ENDS_WITH_US
from support.client import Client
from support.deployment import OWLERY, clean_environment, is_alive, owlery
from support.gate import HELD
from support.programs import LEAK_LINE, LEAKY, SEALED, distinct
from support.relay import Relay
from support.waiting import PATIENCE, eventually


@pytest.fixture
def run(tmp_path):
    def run(source, *options, **variables):
        (tmp_path / "protocol").mkdir(exist_ok=True)
        (tmp_path / "protocol/main.owl").write_text(source)
        variables = {"OWLERY_DATA_DIR": str(tmp_path / "data"), **variables}
        return owlery("run", "protocol", *options, cwd=tmp_path, variables=variables)

    return run


def test_a_run_with_no_server_saves_the_crate_and_a_rejection_removes_it(run, tmp_path):
    result = run(SEALED, "--out", "out")
    assert result.returncode == 0, result.stdout + result.stderr
    stages = [line.split()[0] for line in result.stdout.splitlines() if " succeeded " in line]
    assert stages == ["check", "compile", "verify", "build", "bench"]
    assert {"crate.tar.gz", "bench.json"} <= {path.name for path in (tmp_path / "out").iterdir()}
    result = run(LEAKY, "--out", "out")
    assert result.returncode == 1
    assert f"protocol/main.owl:{LEAK_LINE}:" in result.stdout
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"check.json", "attack.json"}


def test_a_file_brings_what_it_includes_and_no_more(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "entry.owl").write_text('include "parts/sealed.owl"\n')
    (tmp_path / "parts/sealed.owl").write_text(SEALED)
    (tmp_path / "unrelated.owl").write_bytes(b"\xff")
    result = owlery("run", tmp_path / "entry.owl", "--through", "check")
    assert (result.returncode, "2 defs proved" in result.stdout) == (0, True), result.stdout + result.stderr


def test_a_server_run_writes_sarif_and_junit(run, local_server, tmp_path):
    result = run(LEAKY, "--server", local_server.url, "--sarif", "owl.sarif", "--junit", "reports/owl.xml")
    assert result.returncode == 1
    found, attack = json.loads((tmp_path / "owl.sarif").read_text())["runs"][0]["results"]
    assert (found["ruleId"], attack["ruleId"]) == ("leak", "attack")
    place = found["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("protocol/main.owl", LEAK_LINE)
    cases = ElementTree.parse(tmp_path / "reports/owl.xml").iter("testcase")
    outcomes = {case.get("name"): [child.tag for child in case] for case in cases}
    assert [outcomes[name] for name in ("check", "compile", "tell", "listen")] == [
        ["failure"],
        ["skipped"],
        ["failure"],
        [],
    ]


@pytest.mark.parametrize("marker", [b"202 Accepted", b'"type":"diagnostic"', b'"verdict"'])
def test_a_server_run_survives_dropped_connections(run, local_server, marker, tmp_path):
    """In the answer to the submission, in the event stream, and in a download."""
    with local_server.new_owner() as client, closing(Relay(local_server.port, marker, times=1)) as relay:
        result = run(distinct(LEAKY), "--server", relay.url, "--out", "out", OWLERY_TOKEN=client.token)
        assert (result.returncode, relay.drops_left) == (1, 0), result.stderr
        assert result.stdout.count("error[") == 1
        assert len(client.get("/jobs").json()["items"]) == 1
    assert json.loads((tmp_path / "out/check.json").read_text())["verdict"] == "rejected"


def test_wrong_usage_exits_with_2(run, local_server, tmp_path):
    (tmp_path / "latin.owl").write_bytes(b"// \xe9\n")
    for result, named in [
        (owlery("run", "missing.owl", cwd=tmp_path), "missing.owl"),
        (owlery("run", "latin.owl", cwd=tmp_path), "UTF-8"),
        (run(" " * 5 * 2**20), "4 MiB"),
        (run(SEALED, "--server", local_server.url, OWLERY_TOKEN="wrong"), "OWLERY_TOKEN"),
        (run(SEALED, OWLERY_STAGE_SECONDS="soon"), "OWLERY_STAGE_SECONDS"),
        (owlery("serve", "--port", local_server.port, "--data", tmp_path), "--port"),
    ]:
        assert (result.returncode, named in result.stderr, "Traceback" in result.stderr) == (2, True, False), result


def test_a_server_that_is_away_is_undecided_and_leaves_no_earlier_result(run, tmp_path):
    earlier = [tmp_path / name for name in ("crate.tar.gz", "junit.xml")]
    for path in earlier:
        path.touch()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = run(
            SEALED, "--server", f"http://127.0.0.1:{deaf.getsockname()[1]}", "--out", ".", "--junit", "junit.xml"
        )
    assert (result.returncode, "Cannot reach" in result.stderr) == (3, True)
    assert not any(path.exists() for path in earlier)


def test_a_stage_past_its_limit_is_undecided(run, gate):
    gate.close("check")
    result = run(SEALED, OWLERY_STAGE_SECONDS="1", **gate.variables)
    assert (result.returncode, "limit of 1 s" in result.stdout) == (3, True)


@contextmanager
def started(folder, *options, **variables):
    (folder / "main.owl").write_text(SEALED)
    command = [*ENDS_WITH_US, OWLERY, "run", "main.owl", "--through", "check", *options]
    environment = clean_environment() | variables
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until_held(process):
    assert any(HELD in line for line in process.stdout)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_run_that_is_stopped_leaves_nothing_behind(tmp_path, gate, number):
    gate.close("check")
    (temporary := tmp_path / "tmp").mkdir()
    with started(tmp_path, "--verbose", TMPDIR=str(temporary), **gate.variables) as process:
        wait_until_held(process)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        assert process.wait(PATIENCE) == 130
    eventually(lambda: not any(map(is_alive, children)))
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("leaver", [0, 1], ids=["starter", "joiner"])
def test_a_run_that_is_stopped_cancels_only_a_job_that_no_other_waits_for(deploy, gate, tmp_path, leaver):
    server = deploy(None, gate.variables, build_slots=0).start()
    gate.close("check")
    with Client(server.url) as client, ExitStack() as stack:
        runs = []
        for _ in range(2):
            runs.append(stack.enter_context(started(tmp_path, "--verbose", "--server", server.url)))
            wait_until_held(runs[-1])
        runs[leaver].terminate()
        runs[leaver].wait(PATIENCE)
        [job] = client.get("/jobs").json()["items"]
        assert client.job(job["id"], wait=1)["status"] == "running"
        runs[1 - leaver].terminate()
        assert client.outcome(job["id"])["status"] == "cancelled"


def test_a_closed_pipe_is_no_verdict(tmp_path):
    with started(tmp_path) as process:
        process.stdout.close()
        assert process.wait(PATIENCE) == 141


def test_doctor_says_what_is_missing_and_how_to_get_it(tmp_path):
    assert owlery("doctor").returncode == 0
    result = owlery("doctor", variables={"PATH": str(tmp_path)})
    assert result.returncode == 3
    missing = {line.split()[1]: line for line in result.stdout.splitlines() if line.startswith("missing")}
    assert "rustup" in missing["Rust"]
    assert "bubblewrap" in missing["sandbox"]


def test_installing_verus_refuses_a_wrong_archive_and_keeps_nothing(tmp_path):
    (tmp_path / "text.zip").write_text("not a zip")
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("README", "")
    for options, named in [
        (["text.zip", "--sha256", digest(tmp_path / "text.zip")], "not a readable zip"),
        (["other.zip", "--sha256", digest(tmp_path / "other.zip")], "not a release of Verus"),
        (["other.zip"], "not the official release"),
        (["other.zip", "--sha256", "0" * 64], "SHA-256"),
    ]:
        command = ["toolchain", "install", "verus", "--from", *options]
        result = owlery(*command, cwd=tmp_path, variables={"XDG_DATA_HOME": str(tmp_path)})
        assert (result.returncode, named in result.stderr) == (2, True)
    assert list((tmp_path / "owlery").iterdir()) == []


def test_verus_installed_from_an_archive_gives_the_verdict(run, tmp_path):
    if (program := verus()) is None:
        pytest.skip("Verus is not installed")
    with zipfile.ZipFile(tmp_path / "verus.zip", "w") as archive:
        for path in program.parent.rglob("*"):
            archive.write(path, f"verus-x86-linux/{path.relative_to(program.parent)}")
    variables = {"XDG_DATA_HOME": str(tmp_path), "OWL_VERUS": ""}
    options = ["--from", tmp_path / "verus.zip", "--sha256", digest(tmp_path / "verus.zip")]
    assert RELEASE in owlery("toolchain", "install", "verus", *options, variables=variables).stdout
    result = run(SEALED, "--through", "verify", "--require-verus", **variables)
    assert (result.returncode, "and Verus" in result.stdout) == (0, True), result.stdout


def test_a_verus_that_is_named_but_absent_is_not_passed_over(run, tmp_path):
    result = run(SEALED, "--through", "verify", OWL_VERUS=str(tmp_path / "absent"))
    assert (result.returncode, "Undecided. OWL_VERUS names" in result.stdout) == (3, True), result.stdout


def test_the_folder_of_verus_is_not_mounted_if_it_holds_the_signing_key(run, tmp_path):
    shutil.copy("/bin/true", tmp_path / "verus")
    result = run(SEALED, "--through", "verify", OWL_VERUS=str(tmp_path / "verus"))
    assert (result.returncode, "could read the service's data" in result.stdout) == (3, True), result.stdout
