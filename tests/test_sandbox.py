"""What a stage can see and use. Each refusal has a control, which shows that the attempt works outside."""

import socket
import subprocess
from dataclasses import replace

import psutil
import pytest

from owlery_core.sandbox import LimitExceeded, Limits, Sandbox
from owlery_core.scratch import read_files, scratch_folder, sweep
from owlery_core.settings import Settings
from support.deployment import CHECKOUT, is_alive
from support.waiting import eventually

LIMITS = Limits.for_stages(Settings())


@pytest.fixture
def scratch(tmp_path):
    with scratch_folder(tmp_path / "scratch") as folder:
        yield folder


def inside(scratch, script, read_only=(), **limits):
    return Sandbox(scratch, replace(LIMITS, **limits), read_only).run(["bash", "-c", script])


def works_outside(script):
    return subprocess.run(["bash", "-c", script], capture_output=True).returncode == 0


def test_a_stage_writes_to_its_scratch_folder(scratch):
    assert inside(scratch, "echo kept > result").status == 0
    assert read_files(scratch) == {"result": b"kept\n"}


def test_a_stage_cannot_reach_a_listener_on_loopback(scratch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        connect = f"echo hello > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}"
        assert inside(scratch, connect).status != 0
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert works_outside(connect)


def test_a_stage_has_no_interface_but_its_own_loopback(scratch):
    lines = inside(scratch, "cat /proc/net/route").stdout.splitlines()
    assert len(lines) == 1, "only the table's heading"


def test_a_stage_cannot_read_the_data_folder_or_another_stage(scratch, tmp_path):
    (tmp_path / "signing-key.pem").write_text("secret")
    with scratch_folder(scratch.parent) as other:
        (other / "main.owl").write_text("secret")
        for path in (tmp_path / "signing-key.pem", other / "main.owl", CHECKOUT / "pyproject.toml"):
            assert works_outside(f"cat {path}")
            assert inside(scratch, f"cat {path} || cat ../{other.name}/main.owl").stdout == b""


def test_a_stage_sees_neither_the_environment_nor_the_processes_of_the_service(scratch, monkeypatch):
    monkeypatch.setenv("OWLERY_DATABASE_URL", "a-password")
    seen = inside(scratch, "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline").stdout
    assert b"PATH=" in seen
    assert b"a-password" not in seen
    assert psutil.Process().cmdline()[0].encode() not in seen


def test_tools_are_read_only(scratch, tmp_path):
    tool = tmp_path / "tool"
    tool.write_text("original")
    result = inside(scratch, f"cat {tool}; echo changed > {tool}", [tool])
    assert (result.stdout, tool.read_text()) == (b"original", "original")
    assert result.status != 0


def test_a_stage_has_no_capabilities(scratch):
    assert inside(scratch, "grep CapEff /proc/self/status").stdout.split() == [b"CapEff:", b"0" * 16]


@pytest.mark.parametrize(
    ("script", "limit", "named"),
    [
        ("sleep 30", {"seconds": 1}, "1 s"),
        ("exec >&- 2>&-; sleep 30", {"seconds": 1}, "1 s"),
        ("timeout 30 sha256sum /dev/zero", {"cpu_seconds": 1}, "processor time"),
        ("(head -c 200M /dev/zero; sleep 30) | tail", {"memory_mib": 50}, "50 MiB of memory"),
        ("for i in {1..20}; do sleep 30 & done; wait", {"processes": 10}, "10 processes"),
        ("for i in {1..9}; do head -c 1M /dev/zero > $i; done", {"disk_mib": 4}, "4 MiB of disk"),
        ("head -c 20M /dev/zero > one", {"disk_mib": 4}, "4 MiB of disk"),
        ("head -c 20M /dev/zero", {"output_mib": 1}, "1 MiB of output"),
        ("kill -KILL $$", {}, "the system killed it"),
        ("kill -XCPU $$", {}, "processor time"),
    ],
)
def test_a_stage_does_not_outlive_its_limits(scratch, script, limit, named):
    before = set(psutil.Process().children(recursive=True))
    started = set()
    with pytest.raises(LimitExceeded, match=named):
        Sandbox(scratch, replace(LIMITS, **limit)).run(
            ["bash", "-c", script], on_tick=lambda: started.update(psutil.Process().children(recursive=True))
        )
    eventually(lambda: not any(is_alive(process) for process in started - before), seconds=10)


def test_a_background_process_ends_with_its_stage(scratch):
    script = "setsid flock held sh -c 'touch begun; sleep 1000' >&- 2>&- & until [ -e begun ]; do sleep 0.01; done"
    assert inside(scratch, script).status == 0
    eventually(lambda: works_outside(f"flock --nonblock {scratch}/held true"), seconds=10)


@pytest.mark.parametrize("make", ["ln -s {target} result", "ln -s {target.parent} result", "mkfifo result"])
def test_results_are_read_without_following_links(scratch, tmp_path, make):
    (target := tmp_path / "private").write_text("secret")
    assert inside(scratch, make.format(target=target)).status == 0
    with pytest.raises(OSError, match="neither a file nor a folder"):
        read_files(scratch)


def test_a_sweep_removes_only_abandoned_folders(scratch):
    (scratch.parent / "scratch-abandoned/deep").mkdir(parents=True)
    sweep(scratch.parent)
    assert list(scratch.parent.iterdir()) == [scratch]
