"""The API's description is complete and true, and no request that it suggests is a server error."""

import re
import subprocess

import httpx

from support.deployment import OWLERY


def test_every_operation_is_described(local_server):
    paths = httpx.get(f"{local_server.url}/openapi.json").json()["paths"]
    for path, methods in paths.items():
        for operation in methods.values():
            assert operation["description"], path
            assert "application/problem+json" in operation["responses"]["4XX"]["content"], path


def test_the_api_page_needs_no_other_host(local_server):
    links = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', httpx.get(f"{local_server.url}/docs").text)
    assert len(links) == 3
    for link in links:
        assert link.startswith("/docs/")
        assert httpx.get(local_server.url + link).status_code == 200


def test_schemathesis_finds_no_server_error(deploy, parts, tmp_path):
    server = deploy(parts, access="token", owner_active_jobs=1000, owner_jobs_per_minute=1000)
    server.start_api()
    # With no workers, a request that waits would wait in full.
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"query.wait" = 0\n')
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    with server.new_owner() as client:
        command = [OWLERY.with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--checks", checks]
        command += ["--header", f"Authorization: Bearer {client.token}", "--seed", "1", "--max-examples", "15"]
        command += ["--phases", "examples,fuzzing", "--exclude-operation-id", "stream_events"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
