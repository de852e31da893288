"""Which versions of a project another one has grown from.

A version is `STRAND.N`: the Nth change in a run of changes by one writer, who picks the strand's name at random. So no
version repeats, whatever is deleted or restored. A lineage is a version, followed by the last one of each other strand
that it grew from. The IDE has the same rules in `frontend/src/projects/sync/lineage.ts`.
"""

import secrets
from collections.abc import Sequence

MAX_STRANDS = 100
"""Older strands are forgotten. That can make a save look like a conflict, but never the reverse."""


def _counts(lineage: Sequence[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for version in lineage:
        strand, count = version.split(".")
        counts[strand] = max(counts.get(strand, 0), int(count))
    return counts


def fresh() -> list[str]:
    return [f"{secrets.token_hex(6)}.1"]


def includes(lineage: Sequence[str], other: Sequence[str]) -> bool:
    """Whether `lineage` is at the version of `other`, or has grown from it."""
    strand, count = other[0].split(".")
    return _counts(lineage).get(strand, 0) >= int(count)


def are_related(lineage: Sequence[str], other: Sequence[str]) -> bool:
    return not _counts(lineage).keys().isdisjoint(_counts(other))


def joined(lineage: Sequence[str], replaced: Sequence[str]) -> list[str]:
    return [f"{strand}.{count}" for strand, count in _counts([*lineage, *replaced]).items()][:MAX_STRANDS]
