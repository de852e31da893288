"""How much an accepted program's proof says. Every verdict that the service shows is worded from this."""

from collections.abc import Sequence
from typing import Literal

from owlery_core.reports import Assumption, GoalReport

Proof = Literal["complete", "assuming", "incomplete", "empty"]

NOTHING_PROVED = "nothing-proved"
ONCE_PLAIN_ASSUMPTIONS = (
    "derived-key-counter",
    "salt-length",
    "group-encoding",
    "struct-encoding",
    "chosen-witness",
)
"""The first release did not call these holes, though each can hide a leak. Its jobs and attestations list them."""
_HOLES_NAMED = 3


def holes_in(assumptions: Sequence[Assumption]) -> list[Assumption]:
    return [assumption for assumption in assumptions if assumption.group == "hole"]


def all_allowed(assumptions: Sequence[Assumption]) -> bool:
    return all(hole.allowed for hole in holes_in(assumptions))


def proof_on(assumptions: Sequence[Assumption]) -> Proof:
    if any(assumption.kind == NOTHING_PROVED for assumption in assumptions):
        return "empty"
    if not all_allowed(assumptions):
        return "incomplete"
    return "assuming" if holes_in(assumptions) else "complete"


def in_words(assumptions: Sequence[Assumption]) -> str:
    places = list(dict.fromkeys(f"{hole.file}:{hole.line}" for hole in holes_in(assumptions)))
    rest = len(places) - _HOLES_NAMED
    listed = ", ".join(places[:_HOLES_NAMED]) + (f" and {rest} more" if rest > 0 else "")
    return {
        "complete": "proved",
        "assuming": f"proved, assuming the hole{'s' * (len(places) > 1)} at {listed}",
        "incomplete": "undecided, since the proof has a hole that was not allowed",
        "empty": "there is nothing to prove",
    }[proof_on(assumptions)]


def goal_status(goal: GoalReport) -> str:
    if goal.status == "proved":
        return "proved, assuming holes" if goal.rests_on_holes else "proved"
    return {"failed": "failed", "undecided": "not proved"}.get(goal.status, "not checked")
