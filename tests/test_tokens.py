"""A token does not cross a network in the clear, and does not outlive a restore, unless its keeper says so."""

from support.client import Client
from support.deployment import owlery
from support.programs import SEALED


def test_a_token_goes_over_plain_http_only_to_loopback_or_when_allowed(deploy, tmp_path):
    server = deploy(access="token", build_slots=0).start()
    (tmp_path / "main.owl").write_text(SEALED)
    with server.new_owner() as client:
        # To Linux this is our own server too, but it is no loopback address.
        command = ("run", tmp_path, "--through", "check", "--server", f"http://0.0.0.0:{server.port}")
        variables = {"OWLERY_TOKEN": client.token, "no_proxy": "*"}
        refused = owlery(*command, variables=variables)
        assert (refused.returncode, "OWLERY_TOKEN_OVER_HTTP" in refused.stderr) == (2, True), refused.stderr
        assert client.get("/jobs").json()["items"] == []
        assert owlery(*command, variables=variables | {"OWLERY_TOKEN_OVER_HTTP": "true"}).returncode == 0


def test_every_token_can_be_revoked_at_once(deploy):
    server = deploy(access="token")
    server.start_api()
    with server.new_owner() as first, server.new_owner() as second:
        assert server.command("token", "revoke").returncode == 2
        assert first.get("/jobs").status_code == 200
        assert server.command("token", "revoke", "--all").returncode == 0
        assert [client.get("/jobs").status_code for client in (first, second)] == [401, 401]
    with Client(server.url, server.command("token", "create", "alice").stdout.strip()) as renewed:
        assert renewed.get("/jobs").status_code == 200
