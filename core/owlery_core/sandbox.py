"""Runs a command in bubblewrap: its tools read-only, one scratch folder, no network, and limits on all it uses."""

import os
import selectors
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from owlery_core import namespaces
from owlery_core.errors import Unavailable
from owlery_core.scratch import disk_usage
from owlery_core.settings import MIB, Settings

SUPPORTED = sys.platform == "linux"
"""Elsewhere commands run unconfined, and the service keeps to loopback."""

_SYSTEM = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/include"),
    *("/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"),
)
_TICK_SECONDS = 0.05
_MEASURE_SECONDS = 0.25
_TMP_BYTES = 256 * MIB
# What one compiler or one solver needs, with the programs that it starts.
_MIB_PER_CORE, _PROCESSES_PER_CORE = 1024, 8
_KERNEL_LIMITS: dict[int, str] = {
    signal.SIGKILL: "memory or processor time",
    signal.SIGXCPU: "processor time",
    signal.SIGXFSZ: "disk",
}


def switch_off() -> None:
    """Only for a process that runs nothing of a user's: `owlery toolchain prepare` in an image's build."""
    global SUPPORTED
    SUPPORTED = False


class LimitExceeded(Exception):
    def __init__(self, limit: str) -> None:
        super().__init__(f"It went past its limit of {limit}.")


@dataclass(frozen=True)
class Limits:
    seconds: int
    cpu_seconds: int
    memory_mib: int
    processes: int
    disk_mib: int
    output_mib: int

    @property
    def cores(self) -> int:
        """How many a tool may keep busy. Left alone it would take the whole machine, and pass these limits."""
        machine = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        return max(1, min(machine, self.memory_mib // _MIB_PER_CORE, self.processes // _PROCESSES_PER_CORE))

    @staticmethod
    def for_stages(settings: Settings) -> "Limits":
        return Limits(**{name: getattr(settings, f"stage_{name}") for name in Limits.__dataclass_fields__})


@dataclass(frozen=True)
class Completed:
    status: int
    stdout: bytes


@dataclass(frozen=True)
class Sandbox:
    """Commands start in the scratch folder, so they name its files by relative paths."""

    scratch: Path
    limits: Limits
    read_only: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def environment(self) -> dict[str, str]:
        home = "/tmp" if SUPPORTED else str(self.scratch)
        threads = {"RAYON_NUM_THREADS": str(self.limits.cores)}  # The checker's, in every command of `owl`.
        return {"PATH": "/usr/bin:/bin", "HOME": home, "LANG": "C.UTF-8", **threads, **self.variables}

    def wrap(self, command: Sequence[str | Path]) -> list[str]:
        if not SUPPORTED:
            return [str(word) for word in command]
        if not (bwrap := shutil.which("bwrap")):
            raise Unavailable(namespaces.NOT_INSTALLED)
        words: list[object] = [bwrap, *namespaces.ISOLATION]
        words += ["--remount-ro", "/dev", "--size", _TMP_BYTES, "--tmpfs", "/tmp"]
        for option, paths in (("--ro-bind-try", _SYSTEM), ("--ro-bind", self.read_only), ("--bind", self.writable)):
            words += [word for path in paths for word in (option, path, path)]
        words += ["--bind", self.scratch, "/job", "--chdir", "/job", "--remount-ro", "/", "--"]
        # The kernel's limits are a backstop for each process. `enforce_limits` adds them up, and says which was passed.
        limits = self.limits
        words += ["prlimit", "--core=0", f"--cpu={limits.cpu_seconds + 5}", f"--fsize={(limits.disk_mib + 1) * MIB}"]
        words += [f"--nproc={limits.processes * 16}", "--"]
        return [str(word) for word in (*words, *command)]

    def enforce_limits(self, pid: int) -> None:
        processes = memory = cpu = 0.0
        with suppress(psutil.Error):
            root = psutil.Process(pid)
            for process in (root, *root.children(recursive=True)):
                with suppress(psutil.Error), process.oneshot():
                    processes += 1
                    memory += process.memory_info().rss
                    cpu += sum(process.cpu_times()[:4])  # Its own, and that of the children that it has waited for.
        if processes > self.limits.processes:
            raise LimitExceeded(f"{self.limits.processes} processes")
        if memory > self.limits.memory_mib * MIB:
            raise LimitExceeded(f"{self.limits.memory_mib} MiB of memory")
        if cpu > self.limits.cpu_seconds:
            raise LimitExceeded(f"{self.limits.cpu_seconds} s of processor time")
        self._enforce_disk_limit()

    def _enforce_disk_limit(self) -> None:
        if disk_usage(self.scratch) > self.limits.disk_mib * MIB:
            raise LimitExceeded(f"{self.limits.disk_mib} MiB of disk")

    def run(
        self,
        command: Sequence[str | Path],
        on_line: Callable[[str], None] = lambda _: None,
        on_tick: Callable[[], None] = lambda: None,
    ) -> Completed:
        """`on_line` gets each line of stderr. `on_tick` is called often, and may raise to kill the command."""
        with subprocess.Popen(
            self.wrap(command),
            cwd=self.scratch,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                stdout = self._follow(process, on_line, on_tick)
            except BaseException:
                kill(process.pid)
                process.communicate()  # The pipes close when the last process inside has gone.
                raise
        self._enforce_disk_limit()
        if limit := _KERNEL_LIMITS.get(process.returncode - 128 if SUPPORTED else -process.returncode):
            raise LimitExceeded(f"{limit}, and the system killed it")
        return Completed(process.returncode, stdout)

    def _follow(
        self, process: subprocess.Popen[bytes], on_line: Callable[[str], None], on_tick: Callable[[], None]
    ) -> bytes:
        assert process.stdout and process.stderr
        stdout, stderr = bytearray(), bytearray()
        printed = 0
        started = ticked = measured = time.monotonic()
        with selectors.DefaultSelector() as selector:
            selector.register(process.stdout, selectors.EVENT_READ, stdout)
            selector.register(process.stderr, selectors.EVENT_READ, stderr)
            # Bubblewrap itself holds both pipes, so a command cannot escape this loop by closing them.
            while selector.get_map():
                for key, _ in selector.select(_TICK_SECONDS):
                    if chunk := os.read(key.fd, 1 << 16):
                        key.data.extend(chunk)
                        printed += len(chunk)
                    else:
                        selector.unregister(key.fileobj)
                if printed > self.limits.output_mib * MIB:
                    raise LimitExceeded(f"{self.limits.output_mib} MiB of output")
                whole = stderr.rfind(b"\n") + 1 if selector.get_map() else len(stderr)
                for line in stderr[:whole].splitlines():
                    on_line(line.decode(errors="replace"))
                del stderr[:whole]
                now = time.monotonic()
                if now - started > self.limits.seconds:
                    raise LimitExceeded(f"{self.limits.seconds} s")
                if now - ticked >= _TICK_SECONDS:
                    ticked = now
                    on_tick()
                if now - measured >= _MEASURE_SECONDS:
                    self.enforce_limits(process.pid)
                    measured = time.monotonic()
        return bytes(stdout)


def kill(pid: int) -> None:
    """The group has the first process of the sandbox's namespace, whose death takes all the others."""
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def probe(scratch: Path, settings: Settings) -> None:
    """Raises, with the cause, unless a sandbox starts here."""
    lines: list[str] = []
    if Sandbox(scratch, Limits.for_stages(settings)).run(["true"], lines.append).status != 0:
        raise Unavailable(namespaces.refusal(" ".join(lines)))
