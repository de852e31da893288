"""`owl`, `owlery run`, the API and the IDE's language server give one project one verdict."""

import json
import os
import subprocess
import tarfile
from dataclasses import dataclass

import pytest

from owlery_core import archives, toolchain
from support.archives import zipped
from support.client import Client, detail
from support.deployment import owlery
from support.language_server import ask, language_server
from support.programs import LEAKY, SEALED
from support.waiting import PATIENCE

ACCEPTED, REJECTED, REFUSED = 0, 1, 2
LATIN_1 = "// Grüße\n".encode("latin-1")
FLAWED = {"Owl.toml": 'entry = "z.owl"', "a.owl": SEALED, "z.owl": LEAKY}
SCENARIO = '[[scenario]]\nname = "one"\nsteps = ["{}"]\n'


@dataclass
class Link:
    to: str


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


# The files, the target, the exit status, and words that every tool says.
LAYOUTS = {
    "one folder too deep": ({"README.md": "", **under("a/b", FLAWED)}, "", REJECTED, "z.owl"),
    "too deep, beside a stray file": ({"s.owl": SEALED, **under("a", FLAWED)}, "", REFUSED, "several .owl files"),
    "two files and no entry": ({"a.owl": SEALED, "z.owl": LEAKY}, "", REFUSED, "several .owl files"),
    "a lower-case manifest": (
        {"owl.toml": 'entry = "z.owl"', "main.owl": SEALED, "z.owl": LEAKY},
        "",
        REFUSED,
        "rename",
    ),
    "a manifest from Notepad": ({"Owl.toml.txt": "", "src/p.owl": SEALED}, "src/p.owl", REFUSED, "rename it"),
    "a misspelt key": ({"Owl.toml": 'entri = "z.owl"', "main.owl": SEALED}, "", REFUSED, "entri"),
    "an unknown suite": ({"Owl.toml": 'suite = "tls"', "main.owl": SEALED}, "main.owl", REFUSED, "tls"),
    "a renamed def": ({"Owl.toml": SCENARIO.format("tells()"), "p.owl": SEALED}, "", REFUSED, "did you mean `tell`"),
    "a scenario that fits": ({"Owl.toml": SCENARIO.format("tell()"), "p.owl": SEALED}, "", ACCEPTED, ""),
    "sources in a subfolder": ({"src/p.owl": LEAKY}, "", REJECTED, "p.owl"),
    "a manifest above the file": ({"Owl.toml": "suite = 1", "src/p.owl": SEALED}, "src/p.owl", REFUSED, "suite"),
    "an only file and its parts": ({"p.owl": 'include "lib/k.owl"', "lib/k.owl": LEAKY}, "", REJECTED, "lib/k.owl"),
    "a hidden folder": ({"main.owl": 'include ".lib/k.owl"', ".lib/k.owl": SEALED}, "", ACCEPTED, ""),
    "other extensions": ({"main.owl": 'include "k.inc"', "k.inc": 'include /**/ "j"', "j": SEALED}, "", ACCEPTED, ""),
    "an unused Latin-1 file": ({"Owl.toml": "entry = 'p.owl'", "p.owl": SEALED, "main.owl": LATIN_1}, "", ACCEPTED, ""),
    "a used Latin-1 file": ({"main.owl": 'include "k.owl"', "k.owl": LATIN_1}, "", REFUSED, "not UTF-8"),
    "litter from macOS": ({"p.owl": SEALED, "._p.owl": b"\0\5\xff", "__MACOSX/._p.owl": b"\xff"}, "", ACCEPTED, ""),
    "a generated crate": ({"p.owl": SEALED, "out/owl-map.json": "{}", "out/owl/p.owl": LEAKY}, "", ACCEPTED, ""),
    "a stray line map": ({"a.owl": SEALED, "p/main.owl": LEAKY, "p/owl-map.json": "{}"}, "", REFUSED, "several"),
    "two manifests": ({"Owl.toml": "", "src/Owl.toml": "", "src/main.owl": SEALED}, "", REFUSED, "another in `src`"),
    "a manifest that leads nowhere": ({"p/Owl.toml": Link("gone"), "p/main.owl": SEALED}, "p", REFUSED, "Owl.toml"),
    "an entry that leads nowhere": ({"p/main.owl": Link("gone"), "p/lib.owl": SEALED}, "p", REFUSED, "such file"),
    "hundreds of unused files": ({"main.owl": SEALED, **{f"{n}.owl": "" for n in range(300)}}, "", ACCEPTED, ""),
    "no program": ({"README.md": ""}, "", REFUSED, "no .owl file"),
    "an include from beside the project": ({"p/main.owl": 'include "../k.owl"', "k.owl": SEALED}, "p", ACCEPTED, ""),
    "a linked folder": (
        {
            "p/main.owl": 'include "lib/k.owl"',
            "p/lib": Link("../far"),
            "far/k.owl": 'include "j.owl"',
            "far/j.owl": SEALED,
        },
        "p",
        ACCEPTED,
        "",
    ),
}
EVERY_LAYOUT = pytest.mark.parametrize(("files", "target", "status", "words"), LAYOUTS.values(), ids=LAYOUTS)
PORTABLE = {name: layout for name, layout in LAYOUTS.items() if layout[1] != "p"}
"""An upload has no folder to be beside."""


@pytest.fixture
def visitor(local_server):
    with Client(local_server.url) as client:
        yield client


def encoded(content):
    return content.encode() if isinstance(content, str) else content


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            (folder / name).symlink_to(content.to)
        else:
            (folder / name).write_bytes(encoded(content))


def status_of(verdict, diagnostics):
    if any(found["code"] in ("bad-manifest", "unreadable-input") for found in diagnostics):
        return REFUSED, json.dumps(diagnostics)
    return {"succeeded": ACCEPTED, "accepted": ACCEPTED, "rejected": REJECTED}[verdict], json.dumps(diagnostics)


def through_the_api(client, response):
    if response.status_code == 422:
        return REFUSED, detail(response, 422)
    job = client.outcome(response.raise_for_status().json()["id"])
    return status_of(job["status"], job["diagnostics"])


def while_typing(client, files):
    uris = {f"file:///project/{name}": text for name, text in files.items()}
    with language_server(client) as socket:
        ask(socket, "initialize", {"capabilities": {}, "rootUri": "file:///project"})
        for uri, text in uris.items():
            params = {"textDocument": {"uri": uri, "version": 1, "text": text}}
            socket.send(json.dumps({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": params}))
        while True:
            news = json.loads(socket.recv(PATIENCE))
            if news.get("method") == "owl/checked" and news["params"]["versions"].keys() == uris.keys():
                return status_of(news["params"]["result"]["verdict"], news["params"]["result"]["diagnostics"])


@EVERY_LAYOUT
def test_on_disk(local_server, tmp_path, files, target, status, words):
    lay_out(tmp_path, files)
    command = [toolchain.owl(), "check", "--no-cache", target or "."]
    checked = subprocess.run(
        command, cwd=tmp_path, env={**os.environ, "OWL_Z3": toolchain.z3()}, capture_output=True, text=True
    )
    ran = owlery("run", target or ".", "--through", "check", "--server", local_server.url, cwd=tmp_path)
    for result in (checked, ran):
        assert (result.returncode, words in result.stdout + result.stderr) == (status, True), result


@pytest.mark.parametrize(("files", "target", "status", "words"), PORTABLE.values(), ids=PORTABLE)
def test_uploaded(visitor, files, target, status, words):
    entry = {"entry": target} if target else {}
    archive = zipped(under("top", files))
    readings = [
        through_the_api(visitor, visitor.post("/jobs/archive", params={"through": "check", **entry}, content=archive))
    ]
    if len(files) <= 200 and all(isinstance(content, str) for content in files.values()):
        readings.append(through_the_api(visitor, visitor.post_job(files, **entry)))
    imported = visitor.post("/archives", content=archive)
    if imported.is_success:
        in_the_ide = imported.json()["files"]
        readings += [while_typing(visitor, in_the_ide), through_the_api(visitor, visitor.post_job(in_the_ide))]
    else:
        readings.append((REFUSED, detail(imported, 422)))
    for found, said in readings:
        assert (found, words in said) == (status, True), readings


def test_a_file_that_is_not_the_manifests_entry(local_server, visitor, tmp_path):
    lay_out(tmp_path, FLAWED)
    ran = owlery("run", "a.owl", "--through", "check", "--server", local_server.url, cwd=tmp_path)
    assert ran.returncode == ACCEPTED, ran
    posted = visitor.post("/jobs/archive", params={"through": "check", "entry": "a.owl"}, content=zipped(FLAWED))
    assert through_the_api(visitor, posted) == (ACCEPTED, "[]")


def test_included_files_of_any_name_reach_the_crate_with_no_server(tmp_path):
    lay_out(
        tmp_path, {"p/main.owl": 'include "lib/k.inc"', "p/lib": Link("../far"), "far/k.inc": SEALED, "p/.env": "x"}
    )
    result = owlery(
        "run", "p", "--through", "build", "--out", "out", cwd=tmp_path, variables={"OWLERY_DATA_DIR": "data"}
    )
    assert result.returncode == 0, result
    assert archives.unpack((tmp_path / "out/sources.tar.gz").read_bytes()).keys() == {"main.owl", "lib/k.inc"}


def without_the_utf8_flag(name):
    """As the `zip` of Linux and macOS writes it."""
    stand_in = "x" * len(name.encode())
    return zipped({"main.owl": 'include "clé.owl"', stand_in: SEALED}).replace(stand_in.encode(), name.encode())


@pytest.mark.parametrize(
    "archive",
    [
        zipped({"p\\main.owl": 'include "clé.owl"', "p\\clé.owl": SEALED}),
        zipped({"./main.owl": 'include "clé.owl"', "./clé.owl": SEALED, "./": ""}),
        without_the_utf8_flag("clé.owl"),
        without_the_utf8_flag("cle\u0301.owl"),
    ],
    ids=["backslashes", "a dot in front", "no flag", "accents apart"],
)
def test_names_as_other_systems_zip_them(visitor, archive):
    unpacked = visitor.post("/archives", content=archive).json()
    assert (unpacked["entry"], unpacked["files"]["clé.owl"], len(unpacked["files"])) == ("main.owl", SEALED, 2)


def test_an_import_keeps_notes_and_says_what_it_left_out(visitor):
    files = {"main.owl": SEALED, "draft.owl": "", "notes/todo.md": "x", "README.md": LATIN_1, "logo.png": b"\xff"}
    unpacked = visitor.post("/archives", content=zipped(under("top", files))).json()
    assert (unpacked["folder"], list(unpacked["files"])) == ("top", ["draft.owl", "main.owl", "notes/todo.md"])
    assert [(name, "not UTF-8" in why) for name, why in unpacked["left_out"].items()] == [("top/README.md", True)]


def test_an_unreadable_file_is_not_left_out_if_it_may_be_the_entry(visitor):
    assert "'z.owl' is not UTF-8" in detail(
        visitor.post("/archives", content=zipped({"a.owl": "", "z.owl": LATIN_1})), 422
    )


def test_a_zip_with_a_password(visitor):
    archive = bytearray(zipped({"main.owl": SEALED}))
    archive[archive.index(b"PK\1\2") + 8] |= 1
    assert "has a password" in detail(visitor.post("/archives", content=bytes(archive)), 422)


def tar_header(kind, size, *, goes_on=False):
    member = tarfile.TarInfo("main.owl")
    member.type, member.size = kind, size
    header = bytearray(member.tobuf(tarfile.GNU_FORMAT))
    header[482], header[148:156] = goes_on, b" " * 8
    header[148:155] = b"%06o\0" % sum(header)
    return bytes(header)


@pytest.mark.parametrize(
    "archive",
    [tar_header(tarfile.GNUTYPE_LONGNAME, 2**70), tar_header(tarfile.GNUTYPE_SPARSE, 0, goes_on=True)],
    ids=["a vast size", "a sparse file that is cut short"],
)
def test_a_damaged_tar_header(visitor, archive):
    assert "may be damaged" in detail(visitor.post("/archives", content=archive), 422)


def test_a_reader_that_died_is_replaced(local_server, visitor):
    visitor.submit(SEALED)
    readers = [process for process in local_server.api.descendants() if process.cmdline()[1:] == ["files"]]
    assert readers
    for reader in readers:
        reader.kill()
    assert visitor.run(SEALED)["status"] == "succeeded"
