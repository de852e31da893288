"""A store that is reached over TLS must show a certificate for its name, from an authority that we trust."""

import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import redis

from support.backends import Postgres, Redis
from support.client import Client
from support.deployment import owlery
from support.programs import SEALED

# The certificate is for 127.0.0.1, so `localhost` is the same server under a wrong name.
RIGHT_NAME, WRONG_NAME = "127.0.0.1", "localhost"


@pytest.fixture(scope="module")
def keys(need, tmp_path_factory):
    need("openssl")
    folder = tmp_path_factory.mktemp("keys")

    def issue(name, *options):
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        command += ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    issue("authority", "-addext", "keyUsage=keyCertSign")
    extensions = ["-addext", f"subjectAltName=IP:{RIGHT_NAME}", "-addext", "basicConstraints=CA:FALSE"]
    issue("server", "-CA", "authority.crt", "-CAkey", "authority.key", *extensions)
    return folder


def finding(part, tmp_path, **variables):
    """What `owlery doctor` says of one store."""
    printed = owlery("doctor", "--data", tmp_path, variables=variables).stdout
    return next(line for line in printed.splitlines() if line.split()[1] == part)


class TlsRedis(Redis):
    def __init__(self, keys):
        super().__init__()
        self._keys = keys

    def command(self):
        files = ["--tls-cert-file", self._keys / "server.crt", "--tls-key-file", self._keys / "server.key"]
        return [*super().command(), "--port", 0, "--tls-port", self.port, "--tls-auth-clients", "no", *files]

    def client(self):
        return redis.Redis(RIGHT_NAME, self.port, ssl=True, ssl_ca_certs=str(self._keys / "authority.crt"))

    def answers(self):
        with self.client() as client:
            return client.ping()


@pytest.fixture(scope="module")
def tls_redis(need, keys):
    need("redis-server")
    server = TlsRedis(keys)
    yield server.start()
    server.remove()


def test_rediss_checks_the_authority_and_the_name(tls_redis, keys, tmp_path):
    def queue(host, query="", **variables):
        return finding("queue", tmp_path, OWLERY_BROKER_URL=f"rediss://{host}:{tls_redis.port}/0{query}", **variables)

    trusting = f"?ssl_ca_certs={keys}/authority.crt"
    assert "certificate verify failed" in queue(RIGHT_NAME)
    assert "mismatch" in queue(WRONG_NAME, trusting)
    assert queue(RIGHT_NAME, SSL_CERT_FILE=str(keys / "authority.crt")).startswith("ok")


@pytest.mark.parametrize("option", ["ssl_cert_reqs=none", "ssl_cert_reqs=CERT_OPTIONAL", "ssl_check_hostname=false"])
def test_a_url_that_turns_the_check_off_is_refused(tls_redis, tmp_path, option):
    variables = {"OWLERY_BROKER_URL": f"rediss://{RIGHT_NAME}:{tls_redis.port}/0?{option}"}
    result = owlery("worker", "--data", tmp_path, variables=variables)
    assert (result.returncode, "always checks the certificate" in result.stderr) == (2, True), result.stderr


def test_the_api_and_the_workers_use_only_a_redis_that_they_trust(tls_redis, keys, deploy):
    url = f"rediss://{RIGHT_NAME}:{tls_redis.port}"
    wary = deploy(broker_url=f"{url}/1", build_slots=0).start()
    trusting = deploy(broker_url=f"{url}/2?ssl_ca_certs={keys}/authority.crt", build_slots=0).start()
    with Client(wary.url) as refused, Client(trusting.url) as served, tls_redis.client() as store:
        waiting = refused.submit(SEALED)
        assert served.run(SEALED)["status"] == "succeeded"
        assert refused.job(waiting)["status"] == "queued"
        assert "db1" not in store.info("keyspace")
    assert "certificate verify failed" in wary.api.log


class TlsPostgres(Postgres):
    def __init__(self, keys):
        super().__init__()
        for name in ("server.crt", "server.key"):
            copy = shutil.copy(keys / name, self.folder / "data")
            if self.user:
                shutil.chown(copy, self.user)

    def command(self):
        return [*super().command(), "-c", "ssl=on"]


def test_postgres_checks_the_authority_and_the_name_wherever_tls_is_required(need, keys, tmp_path, request):
    need("postgres", "initdb")
    server = TlsPostgres(keys)
    request.addfinalizer(server.remove)
    server.start()

    def database(host, query="", **variables):
        url = f"postgresql://owlery@{host}:{server.port}/postgres{query}"
        return finding("database", tmp_path, OWLERY_DATABASE_URL=url, **variables)

    trusting = f"?sslmode=require&sslrootcert={keys}/authority.crt"
    assert "certificate verify failed" in database(RIGHT_NAME, "?sslmode=require")
    assert "certificate verify failed" in database(RIGHT_NAME, PGSSLMODE="require")
    assert "does not match host name" in database(WRONG_NAME, f"{trusting}&hostaddr={RIGHT_NAME}")
    assert database(RIGHT_NAME, trusting).startswith("ok")
    assert database(RIGHT_NAME, "?sslmode=require", SSL_CERT_FILE=str(keys / "authority.crt")).startswith("ok")


class EmptyBucket(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        listing = b"<ListBucketResult></ListBucketResult>"
        self.send_response(200)
        self.send_header("Content-Length", str(len(listing)))
        self.end_headers()
        self.wfile.write(listing)


def test_s3_checks_the_authority_and_the_name(keys, tmp_path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(keys / "server.crt", keys / "server.key")
    with HTTPServer((RIGHT_NAME, 0), EmptyBucket) as server:
        server.socket, server.requests = context.wrap_socket(server.socket, server_side=True), []
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def artifacts(host, **variables):
            variables |= {"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": "tests", "AWS_REGION": "here"}
            variables |= {"AWS_ENDPOINT": f"https://{host}:{server.server_port}", "OWLERY_ARTIFACTS_URL": "s3://owlery"}
            return finding("artifacts", tmp_path, **variables)

        trusting = {"SSL_CERT_FILE": str(keys / "authority.crt")}
        assert artifacts(RIGHT_NAME).startswith("missing")
        assert artifacts(WRONG_NAME, **trusting).startswith("missing")
        assert server.requests == []
        assert artifacts(RIGHT_NAME, **trusting).startswith("ok")
        server.shutdown()
