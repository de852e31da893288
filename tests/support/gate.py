"""Holds a real stage inside its real sandbox, so that a fault can strike at a known moment."""

import os
import shutil

HELD = "held at the gate"
_COMMANDS = {"check": "owl check", "compile": "owl compile", "verify": "owl verify", "build": "cargo build"}
_COMMANDS |= {"bench": "run bench", "search": "owl attack"}

# It stands before bubblewrap on PATH, and puts a wait before the command that the file `closed` names.
_WRAPPER = """#!/bin/bash
if ! [[ -e {gate}/closed && "$*" == *"$(<{gate}/closed)"* ]]; then exec {bwrap} "$@"; fi
words=()
for word; do
    if [[ $word == prlimit ]]; then
        words+=(sh -c 'echo {held} >&2; while [ -e /gate/closed ]; do sleep 0.1; done; exec "$@"' sh)
    fi
    words+=("$word")
done
exec {bwrap} --ro-bind {gate} /gate "${{words[@]}}"
"""


class Gate:
    def __init__(self, folder):
        self._closed = folder / "closed"
        wrapper = folder / "bwrap"
        wrapper.write_text(_WRAPPER.format(gate=folder, bwrap=shutil.which("bwrap"), held=HELD))
        wrapper.chmod(0o755)
        self.variables = {"PATH": f"{folder}:{os.environ['PATH']}"}

    def close(self, stage):
        self._closed.write_text(_COMMANDS[stage])

    def open(self):
        self._closed.unlink(missing_ok=True)


def until_held(events):
    """The events up to the one which says that a stage waits at the gate."""
    seen = []
    for event in events:
        seen.append(event)
        if HELD in event.get("lines", []):
            return seen
    raise AssertionError(f"The job never reached the gate: {seen}")
