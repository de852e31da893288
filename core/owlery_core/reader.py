"""Asks `owl` how it reads a project. The service has no rule of its own for the entry, `Owl.toml` or an `include`."""

import subprocess
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import wait

from owlery_core import sandbox, sources, toolchain
from owlery_core.errors import Invalid, Unavailable
from owlery_core.reports import FilesQuestion, FilesReport
from owlery_core.scratch import scratch_folder
from owlery_core.settings import Settings

SECONDS = 5
TOO_SLOW = f"Reading the project's files takes more than the limit of {SECONDS} s."

# Each thread keeps one `owl files` running: to start a sandbox costs ten times the rest of a submission.
# A sandbox dies with the thread that started it, so the threads are ours.
_threads = ThreadPoolExecutor(4, "reader")
_kept = threading.local()


class Reading(FilesReport):
    def checked_entry(self) -> str:
        """Refuses a project that has no entry or is past a limit. Whatever else is wrong, its job reports."""
        for refusal in self.refusals:
            if self.entry is None or refusal.code == "limit":
                place = "" if refusal.code == "unreadable-input" else f"{refusal.file}, line {refusal.line}: "
                sentence = f"{place}{refusal.message}" if place else refusal.message[0].upper() + refusal.message[1:]
                raise Invalid(f"{sentence}.")
        assert self.entry is not None
        return self.entry


def read(settings: Settings, files: Mapping[str, str], target: str) -> Reading:
    """`target` is a file or a folder among `files`, or empty for all of them."""
    return _threads.submit(_read, settings, files, target).result()


def program(settings: Settings, files: Mapping[str, str], entry: str | None) -> sources.Program:
    """Keeps only Owl's files and what they include, so that no Rust or Cargo file of a user's reaches a stage."""
    return start_program(settings, files, entry).result()


def start_program(settings: Settings, files: Mapping[str, str], entry: str | None) -> Future[sources.Program]:
    """For a caller that has no thread to wait in."""
    return _threads.submit(_program, settings, files, entry)


def _read(settings: Settings, files: Mapping[str, str], target: str) -> Reading:
    question = FilesQuestion(files=dict(files), target=target).model_dump_json().encode()
    return Reading.model_validate_json(_ask(settings, question))


def _program(settings: Settings, files: Mapping[str, str], entry: str | None) -> sources.Program:
    sources.measure(files)
    if entry is not None:
        sources.check_entry(entry, files)
    reading = _read(settings, files, entry or "")
    kept = {path: text for path, text in sorted(files.items()) if sources.is_source(path) or path in reading.opened}
    return sources.Program(kept, reading.checked_entry())


def _ask(settings: Settings, question: bytes) -> bytes:
    if hasattr(_kept, "process") and (answer := _exchange(_kept.process, question)):
        return answer
    owl = toolchain.owl()
    with scratch_folder(settings.scratch) as scratch:  # It writes nothing, so it needs the folder only to start.
        box = sandbox.Sandbox(scratch, sandbox.Limits.for_stages(settings), [owl])
        _kept.process = subprocess.Popen(
            box.wrap([owl, "files"]),
            cwd=scratch,
            env=box.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        if answer := _exchange(_kept.process, question):
            return answer
    raise Unavailable("The server cannot run `owl` to read the project. Its operator can see why with: owlery doctor")


def _exchange(process: subprocess.Popen[bytes], question: bytes) -> bytes | None:
    """`None` if the process has died."""
    assert process.stdin and process.stdout
    is_late = False
    with suppress(BrokenPipeError):
        process.stdin.write(question + b"\n")
        process.stdin.flush()
        is_late = not wait([process.stdout.fileno()], SECONDS)
        if not is_late and (answer := process.stdout.readline()).endswith(b"\n"):
            return answer
    del _kept.process
    sandbox.kill(process.pid)
    with suppress(BrokenPipeError):
        process.communicate()
    if is_late:
        raise Invalid(TOO_SLOW)
    return None
