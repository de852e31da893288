"""Two network namespaces joined by a cable. Host n is 192.0.2.n on the cable, and 10.0.0.n inside the tunnel."""

import json
import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

BUILT = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target")) / "release"
PORT = 51820


def run(*command: object, text: str | None = None) -> str:
    done = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True, timeout=120)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stdout}{done.stderr}")
    return done.stdout.strip()


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.05)


class Host:
    def __init__(self, number: int, cleanup: ExitStack) -> None:
        self.number, self.cleanup = number, cleanup
        # Also the tunnel interface's name, which wireguard-go needs to be unique on the machine.
        self.name = f"owl{secrets.token_hex(4)}"
        self.private_key = run("wg", "genkey")
        self.public_key = run("wg", "pubkey", text=self.private_key)
        self.file = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / "wg.conf"
        run("ip", "netns", "add", self.name)
        cleanup.callback(run, "ip", "netns", "delete", self.name)

    def run(self, *command: object, text: str | None = None) -> str:
        return run("ip", "netns", "exec", self.name, *command, text=text)

    def start(self, *command: object, errors: IO[str] | None = None) -> None:
        arguments = ["ip", "netns", "exec", self.name, *map(str, command)]
        process = self.cleanup.enter_context(subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=errors))
        self.cleanup.callback(process.terminate)

    def configure(self, peer: "Host", peer_settings: str, own_settings: str = "") -> None:
        self.file.write_text(
            f"[Interface]\nPrivateKey = {self.private_key}\nListenPort = {PORT}\n{own_settings}\n"
            f"[Peer]\nPublicKey = {peer.public_key}\nAllowedIPs = 10.0.0.{peer.number}/32\n{peer_settings}\n"
        )

    def start_owl(self, peer: "Host", peer_settings: str, *options: object) -> None:
        self.configure(peer, peer_settings, f"Address = 10.0.0.{self.number}/24")
        self.start(BUILT / "owl-wg", self.name, self.file, *options)
        wait_for(lambda: "10.0.0.0/24" in self.run("ip", "route"))

    def start_wireguard_go(self, peer: "Host", peer_settings: str) -> None:
        self.configure(peer, peer_settings)
        self.start("env", "WG_PROCESS_FOREGROUND=1", "wireguard-go", self.name)
        wait_for(Path(f"/var/run/wireguard/{self.name}.sock").exists)
        self.run("wg", "setconf", self.name, self.file)
        self.run("ip", "address", "add", f"10.0.0.{self.number}/24", "dev", self.name)
        self.run("ip", "link", "set", self.name, "up")
        self.await_port(PORT)

    def await_port(self, port: int) -> None:
        wait_for(lambda: self.run("ss", "-Hltun", f"sport = {port}"))

    def endpoint(self, port: int = PORT) -> str:
        return f"Endpoint = 192.0.2.{self.number}:{port}"

    def serve_iperf(self) -> None:
        self.start("iperf3", "--server", "--logfile", os.devnull)
        self.await_port(5201)

    def iperf(self, server: "Host", seconds: int, *options: str) -> float:
        """Bits per second that arrived."""
        report = self.run("iperf3", "--json", "--client", f"10.0.0.{server.number}", "--time", seconds, *options)
        return float(json.loads(report)["end"]["sum_received"]["bits_per_second"])


@contextmanager
def two_hosts() -> Iterator[tuple[Host, Host]]:
    with ExitStack() as cleanup:
        one, two = Host(1, cleanup), Host(2, cleanup)
        one.run("ip", "link", "add", "cable", "type", "veth", "peer", "name", "cable", "netns", two.name)
        for host in (one, two):
            host.run("ip", "address", "add", f"192.0.2.{host.number}/24", "dev", "cable")
            host.run("ip", "link", "set", "cable", "up")
            host.run("ip", "link", "set", "lo", "up")
        yield one, two
