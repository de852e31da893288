"""A stage's tools use as many cores as its limits have room for, however large the machine."""

import os
from contextlib import suppress

import psutil
import pytest

from owlery_core import toolchain
from owlery_core.sandbox import Limits, Sandbox
from owlery_core.settings import Settings
from support.client import Client
from support.deployment import CHECKOUT
from support.gate import until_held
from support.programs import SEALED


@pytest.mark.parametrize(
    ("machine", "settings", "cores"),
    [
        (192, {}, 4),
        (2, {}, 2),
        (192, {"stage_memory_mib": 65536}, 16),
        (192, {"stage_memory_mib": 65536, "stage_processes": 1024}, 64),
        (192, {"stage_memory_mib": 100}, 1),
    ],
)
def test_the_limits_set_the_cores(monkeypatch, machine, settings, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(machine)))
    assert Limits.for_stages(Settings(**settings)).cores == cores


@pytest.mark.parametrize("cores", [1, 5])
def test_the_checker_keeps_to_them(monkeypatch, tmp_path, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(192)))
    owl, z3, project = toolchain.owl(), toolchain.z3(), CHECKOUT / "examples/wireguard"
    limits = Limits.for_stages(Settings(stage_memory_mib=1024 * cores))
    box = Sandbox(tmp_path, limits, [owl, z3, project], variables={"OWL_Z3": str(z3)})

    class Seen(Exception):
        pass

    def count_threads():
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if process.name() == "owl" and str(project) in process.cmdline() and process.children():
                    raise Seen(process.num_threads())

    with pytest.raises(Seen) as seen:
        box.run([owl, "check", project, "--no-cache"], on_tick=count_threads)
    assert cores < seen.value.args[0] <= cores + 2, "the pool, and the threads that wait for it"


def test_cargo_keeps_to_them(deploy, gate):
    server = deploy(None, gate.variables, stage_memory_mib=2000, check_slots=0).start()
    with Client(server.url) as client:
        gate.close("build")
        until_held(client.events(client.submit(SEALED, "build")))
        assert "--jobs=1" in server.sandboxed()[0].cmdline()
