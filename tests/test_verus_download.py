"""`owlery toolchain install verus` without `--from`, against a server that redirects as GitHub's does."""

import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from owlery import toolchain
from owlery.cli import verus
from owlery.errors import Invalid, Unavailable


def release(version):
    program = zipfile.ZipInfo("verus-x86-linux/verus")
    program.external_attr = 0o755 << 16
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(program, f"#!/bin/sh\necho 'Version: {version}'\n")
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
        monkeypatch.setattr(verus, "DOWNLOADS", f"http://127.0.0.1:{server.server_port}")

        def install(status, body, missing=0):
            server.answer = (status, body, missing)
            verus.install(None, None)

        yield install
        server.shutdown()


@pytest.mark.parametrize(
    ("answer", "error", "cause"),
    [
        ((404, b""), Unavailable, "404"),
        ((200, release(verus.RELEASE), 10), Unavailable, "complete message body"),
        ((200, release("0.1")), Invalid, "Version: 0.1"),
    ],
    ids=["absent", "cut short", "another release"],
)
def test_a_download_is_installed_and_outlives_one_that_fails(install, answer, error, cause):
    install(200, release(verus.RELEASE))
    with pytest.raises(error, match=cause):
        install(*answer)
    home = toolchain.verus_home()
    assert verus.RELEASE in toolchain.output_of(home / "verus", "--version")
    assert list(home.parent.iterdir()) == [home]
