"""The tunnel against wireguard-go, and the C interface from Go. `hosts/run test` builds what these need."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from lab import BUILT, PORT, run, two_hosts, wait_for

HERE = Path(__file__).parent


@pytest.fixture
def hosts():
    if os.geteuid() != 0:
        pytest.skip("making network namespaces needs root")
    with two_hosts() as pair:
        yield pair


@pytest.fixture(params=["no psk", "psk"])
def psk(request):
    return f"PresharedKey = {run('wg', 'genpsk')}" if request.param == "psk" else ""


def pings(source, target, count=5):
    """One at a time: after its first answer, ping gives later ones only two round trips to arrive."""
    reports = (source.run("ping", "-c", 1, "-W", 20, f"10.0.0.{target.number}") for _ in range(count))
    return all("1 packets transmitted, 1 received, 0% packet loss" in report for report in reports)


def carries_traffic(source, target):
    """Ping, and then TCP each way."""
    return pings(source, target) and source.iperf(target, 1, "--bidir") > 0


def last_handshake(go):
    return int(go.run("wg", "show", go.name, "latest-handshakes").split()[1])


def test_as_initiator_and_across_a_rekey(hosts, psk):
    owl, go = hosts
    go.start_wireguard_go(owl, psk)
    owl.start_owl(go, f"{psk}\n{go.endpoint()}", "--rekey-after", 5)
    go.serve_iperf()
    assert carries_traffic(owl, go)
    first = last_handshake(go)

    def has_rekeyed():
        assert pings(owl, go, 10), "nothing is lost while the keys change"
        return last_handshake(go) > first

    wait_for(has_rekeyed)
    assert carries_traffic(owl, go)


def test_as_responder_and_across_a_rekey(hosts, psk):
    owl, go = hosts
    owl.start_owl(go, psk)
    go.start_wireguard_go(owl, f"{psk}\n{owl.endpoint()}")
    owl.serve_iperf()
    assert carries_traffic(go, owl)
    first = last_handshake(go)

    # wireguard-go's timers are fixed, but changing its key and changing it back expires its sessions.
    for key in (run("wg", "genkey"), go.private_key):
        go.file.write_text(key)
        go.run("wg", "set", go.name, "private-key", go.file)
    wait_for(lambda: pings(go, owl, 1))
    assert last_handshake(go) > first
    assert carries_traffic(go, owl)


def test_forged_and_replayed_packets_never_reach_the_interface(hosts):
    owl, go = hosts
    owl.start_owl(go, "")
    owl.start(sys.executable, HERE / "meddler.py", 4000, PORT)
    owl.await_port(4000)
    go.start_wireguard_go(owl, owl.endpoint(4000))
    assert pings(go, owl, 20)
    [interface] = json.loads(owl.run("ip", "-json", "-stats", "link", "show", owl.name))
    assert interface["stats64"]["rx"]["packets"] == 20


def test_a_file_for_wg_quick_from_windows_works_and_runs_no_command(hosts, tmp_path):
    owl, go = hosts
    go.start_wireguard_go(owl, "")
    own = f"Address = 10.0.0.1/24\nDNS = 10.0.0.2\nTable = 7\nPostUp = touch {tmp_path}/ran"
    owl.configure(go, go.endpoint(), own)
    owl.file.write_text(owl.file.read_text(), encoding="utf-8-sig", newline="\r\n")
    with (tmp_path / "errors").open("w") as errors:
        owl.start(BUILT / "owl-wg", owl.name, owl.file, errors=errors)
    wait_for(lambda: "10.0.0.0/24" in owl.run("ip", "route"))
    assert pings(owl, go, 1)
    named = re.findall(r"line (\d): (\w+) is not acted on", (tmp_path / "errors").read_text())
    assert named == [("5", "DNS"), ("6", "Table"), ("7", "PostUp")]
    assert not (tmp_path / "ran").exists()


def test_go_calls_the_c_interface(tmp_path):
    program = tmp_path / "program"
    environment = os.environ | {"CGO_LDFLAGS": f"-L{BUILT}"}
    subprocess.run(
        ["go", "build", "-buildvcs=false", "-o", program], cwd=HERE.parent / "go", env=environment, check=True
    )
    assert run(program).splitlines() == [
        "host 1 sent 148 bytes of type 1",
        "host 2 sent 92 bytes of type 2",
        "host 1 sent 64 bytes of type 4",
        'host 2 received "ping"',
        "host 2 sent 64 bytes of type 4",
        'host 1 received "pong"',
        "a bad configuration: line 1: [Interface] has no PrivateKey",
    ]
