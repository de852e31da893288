"""Every example does what its README says."""

import json
import re

import pytest

from support.client import Client
from support.deployment import CHECKOUT

SOUND = sorted(manifest.parent.name for manifest in CHECKOUT.glob("examples/*/Owl.toml"))
FLAWED = sorted(manifest.parent.name for manifest in CHECKOUT.glob("examples/flawed/*/Owl.toml"))

# The checker's objection to each flawed example, and the text that it must point at.
OBJECTIONS = {
    "denning-sacco-without-identities": ("leak", "aenc(key, get(payslip))"),
    "hashed-receipt": ("leak", "output receipt"),
    "needham-schroeder": ("leak", "pkenc(eve_public, theirs)"),
    "reflection": ("type-mismatch", "Some _ => Some(())"),
    "reused-kdf-label": ("overlapping-cases", "info == key_label()"),
    "unauthenticated-diffie-hellman": ("leak", "aenc(key, get(letter))"),
}
# An edit must be refused because a proof fails, and not for a slip in the edit.
FAILED_PROOFS = {"replay", "leak", "type-mismatch", "wrong-payload"}


@pytest.fixture(scope="module")
def api(local_server):
    with Client(local_server.url) as client:
        yield client


@pytest.fixture(scope="module")
def examples(api):
    return {example["id"]: example for example in api.get("/examples").json()}


def edited(example):
    """The sources after the diff in the README. Each hunk must fit in one place, indentation aside."""
    files = dict(example["files"])
    [diff] = re.findall(r"```diff\n(.*?)```", example["readme"], re.DOTALL)
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines()
        old = r"\s+".join(re.escape(line[1:].strip()) for line in lines if line[0] != "+")
        [(path, match)] = [(path, match) for path, text in files.items() for match in re.finditer(old, text)]
        new = "\n".join(line[1:] for line in lines if line[0] != "-")
        files[path] = files[path][: match.start()] + new + files[path][match.end() :]
    return files


def errors(job):
    assert job["status"] == "rejected", job
    return [item for item in job["diagnostics"] if item["severity"] == "error"]


def test_the_api_lists_every_folder(examples):
    assert list(examples) == SOUND + [f"flawed/{name}" for name in FLAWED]


@pytest.mark.parametrize("name", SOUND)
def test_an_example_passes_every_stage_with_no_hole(api, examples, name):
    job = api.run(examples[name]["files"], "bench")
    assert [stage["status"] for stage in job["stages"]] == ["succeeded"] * 5, job
    assert job["diagnostics"] == []
    assert json.loads(api.artifact(job["id"], "trace.json"))["completed"]
    assumptions = json.loads(api.artifact(job["id"], "check.json"))["assumptions"]
    assert {item["group"] for item in assumptions} <= {"model"}


@pytest.mark.parametrize("name", SOUND)
def test_an_example_is_rejected_once_broken(api, examples, name):
    assert {error["code"] for error in errors(api.run(edited(examples[name])))} <= FAILED_PROOFS


@pytest.mark.parametrize("name", FLAWED)
def test_a_flaw_is_rejected_in_the_right_place_and_its_repair_accepted(api, examples, name):
    example, (code, text) = examples[f"flawed/{name}"], OBJECTIONS[name]
    job = api.run(example["files"])
    [error] = errors(job)
    assert job["search"]["status"] == "found"
    assert error["code"] == code
    assert text in example["files"][error["file"]].splitlines()[error["line"] - 1]
    assert api.run(edited(example))["status"] == "succeeded"
