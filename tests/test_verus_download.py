"""`owlery toolchain install verus`, against a server that redirects as GitHub's does, and `owlery doctor` on it."""

import hashlib
import io
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from owlery import doctor, verus
from owlery_core import toolchain
from owlery_core.errors import Invalid, Unavailable
from owlery_core.settings import Settings


def release(version, afterwards=""):
    program = zipfile.ZipInfo("verus-x86-linux/verus")
    program.external_attr = 0o755 << 16
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(program, f"#!/bin/sh\necho 'Version: {version}'\n{afterwards}")
    return buffer.getvalue()


class Releases(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith(f"/release/{verus.RELEASE}/verus-{verus.RELEASE}-"):
            self.send_response(302)
            self.send_header("Location", "/asset")
            self.end_headers()
            return
        status, body, missing = self.server.answer
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) + missing))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def install(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Releases) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(verus, "_system", lambda: "x86-linux")
        monkeypatch.setattr(verus, "DOWNLOADS", f"http://127.0.0.1:{server.server_port}")

        def install(status, body, missing=0, *, is_pinned=True):
            server.answer = (status, body, missing)
            if is_pinned:
                monkeypatch.setitem(verus.DIGESTS, "x86-linux", hashlib.sha256(body).hexdigest())
            verus.install(None, None)

        yield install
        server.shutdown()


@pytest.mark.parametrize(
    ("answer", "error", "cause"),
    [
        ((404, b""), Unavailable, "404"),
        ((200, release(verus.RELEASE), 10), Unavailable, "complete message body"),
        ((200, release("0.1")), Invalid, "Version: 0.1"),
        ((200, release(f"{verus.RELEASE}.dirty")), Invalid, "dirty"),
    ],
    ids=["absent", "cut short", "another release", "an edited build"],
)
def test_a_download_is_installed_and_outlives_one_that_fails(install, answer, error, cause):
    install(200, release(verus.RELEASE))
    with pytest.raises(error, match=cause):
        install(*answer)
    home = toolchain.verus_home()
    assert verus.RELEASE in toolchain.output_of(home / "verus", "--version")
    assert list(home.parent.iterdir()) == [home]


def test_an_archive_with_another_digest_is_never_run(install, tmp_path):
    impostor = release(verus.RELEASE, afterwards=f"touch {tmp_path / 'ran'}")
    (archive := tmp_path / "verus.zip").write_bytes(impostor)
    with pytest.raises(Invalid, match=f"not {verus.DIGESTS['x86-linux']}"):
        install(200, impostor, is_pinned=False)
    with pytest.raises(Invalid, match="not the official release"):
        verus.install(archive, None)
    assert not (tmp_path / "ran").exists()
    assert not toolchain.verus_home().exists()

    verus.install(archive, hashlib.sha256(impostor).hexdigest().upper())
    assert (tmp_path / "ran").exists()


def test_doctor_fails_on_another_version_until_the_release_is_installed(install, tmp_path, monkeypatch, capsys):
    (other := tmp_path / "verus").write_text("#!/bin/sh\necho 'Version: 0.1'\n")
    other.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("OWL_VERUS", raising=False)
    monkeypatch.setattr(doctor, "_NEEDED", {})
    assert not doctor.examine(Settings())
    assert re.search(r"wrong +Verus .*Version: 0\.1", capsys.readouterr().out)
    install(200, release(verus.RELEASE))
    assert doctor.examine(Settings())


def test_owl_asks_for_the_release_that_is_installed():
    driver = Path(__file__).parents[1] / "toolchain/crates/owl-validate/src/verus.rs"
    assert f'const RELEASE: &str = "{verus.RELEASE}";' in driver.read_text()
