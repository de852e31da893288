"""A downloaded crate can be checked offline, and any change is noticed."""

import base64
import gzip
import hashlib
import json
import shutil
import tarfile

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from owlery_core import archives, attestation
from support.deployment import owlery
from support.programs import LEAKY, SEALED, WITH_HOLE

GOAL = "goal note_is_secret : secret note unless corr(k)\n"


@pytest.fixture(scope="module")
def original(local_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("download")
    (folder / "main.owl").write_text(SEALED + GOAL)
    result = owlery("run", "main.owl", "--server", local_server.url, "--through", "build", "--out", ".", cwd=folder)
    assert result.returncode == 0, result.stdout + result.stderr
    (folder / "server.pem").write_text(httpx.get(f"{local_server.url}/api/v1/attestation-keys").text)
    return folder


@pytest.fixture
def download(original, tmp_path):
    return shutil.copytree(original, tmp_path / "download")


def verify(folder, *options):
    variables = {"OWLERY_DATA_DIR": str(folder / "data")}
    return owlery("attest", "verify", "crate.tar.gz", *options, cwd=folder, variables=variables)


def statement(folder):
    return json.loads(base64.b64decode(json.loads((folder / "attestation.json").read_text())["payload"]))


def test_the_envelope_is_dsse_and_binds_everything(download):
    envelope = json.loads((download / "attestation.json").read_text())
    payload = base64.b64decode(envelope["payload"])
    signed = b"DSSEv1 28 application/vnd.in-toto+json " + str(len(payload)).encode() + b" " + payload
    key = load_pem_public_key((download / "server.pem").read_bytes())
    key.verify(base64.b64decode(envelope["signatures"][0]["sig"]), signed)

    def digest(name):
        return {"sha256": hashlib.sha256((download / name).read_bytes()).hexdigest()}

    stated = statement(download)
    assert stated["subject"] == [{"name": name, "digest": digest(name)} for name in ("crate.tar.gz", "spec.rs")]
    predicate = stated["predicate"]
    assert predicate["sources"] == {"main.owl": digest("main.owl")}
    assert predicate["toolchain"].keys() == {"owlery", "owl", "z3", "rustc"}
    assert (predicate["verifiers"][0]["name"], predicate["verifiers"][0]["verdict"]) == ("builtin", "accepted")
    assert predicate["assumptions"] == json.loads((download / "check.json").read_text())["assumptions"]


def test_the_goals_are_signed_and_shown(download):
    [goal] = statement(download)["predicate"]["goals"]
    assert (goal["name"], goal["status"], goal["statement"]) == (
        "note_is_secret",
        "proved",
        "secret note unless corr(k)",
    )
    assert f"  goal      note_is_secret: proved: {goal['sentence']}\n" in verify(download, "--key", "server.pem").stdout


def test_an_untouched_download_is_attested_and_proved_again(download):
    result = verify(download, "--key", "server.pem", "--recheck")
    assert (result.returncode, "proved again here" in result.stdout) == (0, True), result.stdout + result.stderr


def test_a_hole_that_was_allowed_is_attested_as_one(download, local_server):
    (download / "main.owl").write_text(WITH_HOLE)
    options = ["--server", local_server.url, "--through", "build", "--out", ".", "--allow-holes"]
    assert owlery("run", "main.owl", *options, cwd=download).returncode == 0
    predicate = statement(download)["predicate"]
    assert (predicate["proof"], predicate["settings"]["allow_holes"]) == ("assuming", True)
    result = verify(download, "--key", "server.pem", "--recheck")
    assert (result.returncode, result.stdout.endswith("proved, assuming the hole at main.owl:8.\n")) == (0, True), (
        result
    )


def test_one_changed_byte_of_the_crate_fails(download):
    crate = bytearray((download / "crate.tar.gz").read_bytes())
    crate[4] ^= 1  # The time in gzip's header: the archive still unpacks to the same files.
    (download / "crate.tar.gz").write_bytes(crate)
    result = verify(download, "--key", "server.pem")
    assert (result.returncode, "hash differs" in result.stdout) == (1, True)


def test_any_changed_byte_of_the_envelope_fails(download):
    envelope, crate = ((download / name).read_bytes() for name in ("attestation.json", "crate.tar.gz"))
    keys = attestation.public_keys((download / "server.pem").read_text())
    assert attestation.verify(envelope, keys, crate)
    for index in range(len(envelope)):
        with pytest.raises(attestation.Untrusted):
            attestation.verify(envelope[:index] + bytes([envelope[index] ^ 1]) + envelope[index + 1 :], keys, crate)


def test_another_key_fails_and_no_key_is_wrong_usage(download):
    (download / "other.pem").write_text(attestation.public_pem(Ed25519PrivateKey.generate().public_key()))
    assert verify(download, "--key", "other.pem").returncode == 1
    result = verify(download)
    assert (result.returncode, "--key" in result.stderr) == (2, True)


def test_a_changed_specification_beside_the_archive_fails(download):
    (download / "spec.rs").write_text("// Nothing to see.\n")
    result = verify(download, "--key", "server.pem")
    assert (result.returncode, "spec.rs is not the specification" in result.stdout) == (1, True)


def test_a_download_checked_out_with_crlf_is_attested_but_not_with_bare_carriage_returns(download):
    for name in ("spec.rs", "attestation.json", "server.pem"):
        (download / name).write_text((download / name).read_text(), newline="\r\n")
    assert verify(download, "--key", "server.pem").returncode == 0
    (download / "spec.rs").write_text((download / "spec.rs").read_text(), newline="\r")
    assert verify(download, "--key", "server.pem").returncode == 1


def sign_as_a_liar(download, packed, predicate):
    key = Ed25519PrivateKey.generate()
    (download / "crate.tar.gz").write_bytes(packed)
    (download / "attestation.json").write_bytes(attestation.sign(key, {"crate.tar.gz": packed}, predicate))
    (download / "liar.pem").write_text(attestation.public_pem(key.public_key()))


@pytest.mark.parametrize(
    ("lie", "named"), [("crate", "another src/code.rs"), ("sources", "rejected here"), ("goals", "goals")]
)
def test_a_recheck_catches_a_server_that_lies(download, lie, named):
    predicate = statement(download)["predicate"]
    crate = archives.unpack((download / "crate.tar.gz").read_bytes())
    if lie == "crate":
        crate["src/code.rs"] += b"pub fn unverified() {}\n"
    elif lie == "goals":
        predicate["goals"][0]["sentence"] = "`note` stays secret."
    else:
        predicate["sources"] = {"main.owl": attestation.sha256(LEAKY.encode())}
        (download / "sources.tar.gz").write_bytes(archives.pack("sources", {"main.owl": LEAKY.encode()}))
    sign_as_a_liar(download, archives.pack("crate", crate), predicate)
    assert verify(download, "--key", "liar.pem").returncode == 0
    result = verify(download, "--key", "liar.pem", "--recheck")
    assert (result.returncode, named in result.stdout) == (1, True), result.stdout


@pytest.mark.parametrize(
    ("name", "kind"),
    [("other/src/code.rs", tarfile.REGTYPE), ("crate/build.rs", tarfile.SYMTYPE)],
    ids=["twin", "link"],
)
def test_an_archive_that_hides_more_than_the_crate_fails(download, name, kind):
    honest = archives.pack("crate", archives.unpack((download / "crate.tar.gz").read_bytes()))
    hidden = tarfile.TarInfo(name)
    hidden.type = kind
    sign_as_a_liar(download, gzip.compress(hidden.tobuf() + gzip.decompress(honest)), statement(download)["predicate"])
    result = verify(download, "--key", "liar.pem", "--recheck")
    assert (result.returncode, "more than one folder of plain files" in result.stdout) == (1, True), result.stdout
