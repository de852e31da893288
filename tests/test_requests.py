"""Bad requests get a clear error, and leave no job."""

import io
import tarfile

import pytest

from owlery_core import archives
from support.archives import zipped
from support.client import Client, detail
from support.programs import SEALED, distinct

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def client(local_server):
    with local_server.new_owner() as client:
        yield client
        refused = client.get("/jobs").json()["items"] == []
    assert refused


@pytest.fixture
def visitor(local_server):
    with Client(local_server.url) as client:
        yield client


@pytest.mark.parametrize(
    ("body", "headers", "named"),
    [
        (b'{"files": ', JSON, "not valid JSON"),
        (b"\xff\xfe{", JSON, "UTF-8"),
        (b"[" * 100_000, JSON, "nested"),
        (b"[]", JSON, "object"),
        (b"{}", JSON, "`files`"),
        (b'{"files": {}}', {"Content-Type": "text/plain"}, "Content-Type"),
        (b'{"files": {"main.owl": 1}}', JSON, "files.main.owl"),
        (b'{"files": {"main.owl": ""}, "through": "deploy"}', JSON, "'check', 'compile'"),
        (b'{"files": {"main.owl": ""}, "stage_seconds": 1000000}', JSON, "stage_seconds"),
        (b'{"files": {"main.owl": "\\ud800"}}', JSON, "surrogate"),
        (b'{"files": {"main.owl": ""}, "through": "compile", "require_verus": true}', JSON, "Verus is required"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_malformed_body(client, body, headers, named):
    assert named in detail(client.post("/jobs", content=body, headers=headers), 422)


@pytest.mark.parametrize(
    ("files", "entry", "named"),
    [
        ({"a.owl": ""}, "b.owl", "'b.owl' is not among"),
        ({}, None, "no .owl file"),
        ({"a.owl": "", "b.owl": ""}, None, "several .owl files"),
        ({"a.owl": "", "Owl.toml": "entry = "}, None, "Owl.toml, line 1"),
        ({"main.owl": "", "../up.owl": ""}, None, "'..'"),
        ({"main.owl": "", "a/../../up.owl": ""}, None, "'..'"),
        ({"main.owl": "", "/root.owl": ""}, None, "absolute"),
        ({"main.owl": ""}, "../main.owl", "'..'"),
        ({"main.owl": "", "a\\b.owl": ""}, None, "backslash"),
        ({"main.owl": "", "a\0.owl": ""}, None, "control character"),
        ({"main.owl": "", "main.owl/b.owl": ""}, None, "both a file and"),
        ({"n" * 300 + ".owl": ""}, None, "240 bytes"),
    ],
)
def test_bad_file_names(client, files, entry, named):
    assert named in detail(client.post_job(files, entry=entry), 422)


@pytest.mark.parametrize(
    ("files", "status", "named"),
    [
        (lambda: {f"{number}.owl": "" for number in range(201)}, 413, "200 files"),
        (lambda: " " * (4 * 2**20 + 1), 413, "4 MiB"),
        (lambda: " " * (30 * 2**20), 413, "4 MiB"),
        (lambda: f"locality a\ndef f() @ a : Unit = {'(' * 300}{')' * 300}", 422, "256"),
        (lambda: f"locality a\ndef f() @ a : Unit = {'output 0x00; ' * 10_001}()", 422, "10"),
    ],
    ids=["files", "bytes", "body", "brackets", "statements"],
)
def test_a_project_past_the_limits(client, files, status, named):
    assert named in detail(client.post_job(files()), status)


def test_brackets_in_a_comment_do_not_count(visitor):
    assert visitor.run(f"// {'(' * 300}\n{SEALED}")["status"] == "succeeded"


@pytest.mark.parametrize("path", ["../outside.owl", "sub/../../outside.owl", "{folder}/outside.owl"])
def test_an_include_stays_inside_the_project(visitor, tmp_path, path):
    (tmp_path / "outside.owl").write_text("locality outsider")
    job = visitor.run(f'locality a\ninclude "{path.format(folder=tmp_path)}"\n')
    [error] = job["diagnostics"]
    assert (job["status"], error["file"], error["line"]) == ("rejected", "main.owl", 2)
    assert "project" in error["message"]


def test_unknown_routes_and_methods(visitor):
    assert detail(visitor.get("/nothing"), 404)
    assert detail(visitor.delete("/jobs"), 405)
    assert "no job" in detail(visitor.get("/jobs/0123"), 404)


def tar_with_link():
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        link = tarfile.TarInfo("main.owl")
        link.type, link.linkname = tarfile.SYMTYPE, "elsewhere.owl"
        archive.addfile(link)
    return data.getvalue()


@pytest.mark.parametrize(
    ("archive", "status", "named"),
    [
        (lambda: b"plain text", 422, "not a readable"),
        (lambda: zipped({"main.owl": SEALED})[:60], 422, "not a readable"),
        (lambda: zipped({"../main.owl": ""}), 422, "'..'"),
        (lambda: zipped({"main.owl": b"\xff"}), 422, "not UTF-8"),
        (lambda: zipped({"main.owl": " " * 20 * 2**20}), 413, "4 MiB"),
        (tar_with_link, 422, "a link"),
    ],
)
def test_a_bad_archive(client, archive, status, named):
    assert named in detail(client.post("/jobs/archive", content=archive()), status)


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_an_archive_runs_as_its_owl_files(visitor, kind):
    source = distinct()
    files = {"main.owl": source.encode(), "build.rs": b"fn main() {}", "._main.owl": b"\xff"}
    archive = zipped({f"top/{name}": data for name, data in files.items()})
    archive = archive if kind == "zip" else archives.pack("top", files)
    job = visitor.post("/jobs/archive?through=check&wait=100", content=archive).json()
    assert job["status"] == "succeeded"
    assert visitor.get(f"/jobs/{job['id']}/sources").json()["files"] == {"main.owl": source}


@pytest.mark.parametrize("name", ["--help.owl", "a b/$(x);'é\".owl"])
def test_a_file_name_is_only_data(visitor, name):
    job = visitor.run({name: "locality a\nname n : nonce @ nobody\n"})
    assert (job["status"], job["diagnostics"][0]["file"]) == ("rejected", name)


def test_a_byte_order_mark_and_windows_line_ends(visitor):
    assert visitor.run("\ufeff" + SEALED.replace("\n", "\r\n"))["status"] == "succeeded"
