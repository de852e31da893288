"""`owlery attest verify`."""

import json
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from owlery import run
from owlery.progress import printable
from owlery_core import archives, attestation
from owlery_core.attestation import Untrusted
from owlery_core.errors import Invalid, Unavailable
from owlery_core.proofs import NOTHING_PROVED, ONCE_PLAIN_ASSUMPTIONS, all_allowed, goal_status, in_words
from owlery_core.reports import Assumption, GoalReport
from owlery_core.schemas import JobRequest
from owlery_core.settings import Settings
from owlery_core.sources import decode


def verify(
    settings: Settings, archive: Path, envelope: Path, key: Path | None, sources: Path | None, *, allow_holes: bool
) -> int:
    crate = archive.read_bytes()
    try:
        predicate = attestation.verify(envelope.read_bytes(), _trusted_keys(settings, key), crate)
        files = _unpack(archive, crate)
        # A reader audits the copy of the specification that was saved beside the archive. Git may have given it CRLF.
        spec = archive.with_name("spec.rs")
        if spec.exists() and spec.read_bytes().replace(b"\r\n", b"\n") != files.get("src/spec.rs"):
            raise Untrusted(f"{spec} is not the specification in the archive.")
        assumptions = _assumptions(predicate)
        _describe(predicate, assumptions)
        if sources:
            _recheck(settings, predicate, files, _unpack(sources, sources.read_bytes()))
    except Untrusted as error:
        print(f"Not attested. {error}")
        return 1
    if allow_holes:
        assumptions = [assumption.model_copy(update={"allowed": True}) for assumption in assumptions]
    print(
        printable(f"{archive} is attested{', and was proved again here' if sources else ''}: {in_words(assumptions)}.")
    )
    return 0 if all_allowed(assumptions) else 3


def _assumptions(predicate: dict[str, Any]) -> list[Assumption]:
    assumptions = [Assumption.model_validate(item) for item in predicate["assumptions"]]
    if "proof" in predicate:
        return assumptions
    # The first release signed this, and did not list every hole as one.
    for assumption in assumptions:
        if assumption.kind in ONCE_PLAIN_ASSUMPTIONS:
            assumption.group = "hole"
    if not any(verifier["functions"] for verifier in predicate["verifiers"]):
        entry = predicate["settings"]["entry"]
        assumptions.append(
            Assumption(kind=NOTHING_PROVED, group="hole", message="no def is proved", file=entry, line=1, column=1)
        )
    return assumptions


def _goals(predicate: dict[str, Any]) -> list[GoalReport]:
    """The first release signed none."""
    return [GoalReport.model_validate(item) for item in predicate.get("goals", [])]


def _trusted_keys(settings: Settings, key: Path | None) -> list[Ed25519PublicKey]:
    """Never a key that came with the download: whoever forged the one could forge the other."""
    if key:
        return attestation.public_keys(key.read_text(errors="replace"))
    if not settings.signing_key.exists():
        raise Invalid("Name the server's public key with --key. A server gives it at /api/v1/attestation-keys.")
    return [attestation.signing_key(settings.signing_key).public_key()]


def _describe(predicate: dict[str, Any], assumptions: list[Assumption]) -> None:
    lines = [f"Signed at {predicate['time']} for {predicate['settings']['entry']}"]
    lines += [f"  tool      {name}: {tool['version']}" for name, tool in predicate["toolchain"].items()]
    lines += [f"  verifier  {item['name']} {item['version']}: {item['verdict']}" for item in predicate["verifiers"]]
    for item in predicate["settings"]["crate"].get("primitives", []):
        state = "verified" if item["verified"] else "not verified"
        lines.append(f"  primitive {item['operation']}, from {item['origin']}: {state}")
    for goal in _goals(predicate):
        lines.append(f"  goal      {goal.name}: {goal_status(goal)}: {goal.sentence}")
    for item in assumptions:
        lines.append(f"  {'hole' if item.group == 'hole' else 'assumes':<10}{item.file}:{item.line}: {item.message}")
    print(printable("\n".join(lines)))


def _recheck(settings: Settings, predicate: dict[str, Any], crate: dict[str, bytes], given: dict[str, bytes]) -> None:
    """Checks, compiles and verifies the attested sources here, and demands the very same crate."""
    if {path: attestation.sha256(data) for path, data in given.items()} != predicate["sources"]:
        raise Untrusted("The sources are not the ones that were attested.")
    asked, files = predicate["settings"], {path: decode(path, data) for path, data in given.items()}
    options = {
        name: value for name, value in asked.items() if name in ("entry", "require_verus", "allow_holes", "name")
    }
    request = JobRequest(files=files, through="verify", **options)
    with run.connect(settings) as service:
        job, _ = run.follow(service, Path(), request)
        if job.status == "rejected":
            raise Untrusted("The sources are rejected here.")
        if job.status != "succeeded":
            raise Unavailable(f"The recheck is {job.status}. {job.error}")
        listing = next(artifact for artifact in job.artifacts if artifact.name == "crate-files.json")
        ours = {file["path"]: file["text"].encode() for file in json.loads(service.artifact(job.id, listing))["files"]}
    if different := sorted(path for path in ours.keys() | crate.keys() if ours.get(path) != crate.get(path)):
        raise Untrusted(f"This toolchain makes another {different[0]} from the sources. Is it the attested version?")
    if job.assumptions != _assumptions(predicate):
        raise Untrusted("The proof made here rests on other assumptions than the attested ones.")
    if [goal.model_copy(update={"cached": False}) for goal in job.goals] != _goals(predicate):
        raise Untrusted("The goals that are proved here are not the attested ones.")


def _unpack(archive: Path, data: bytes) -> dict[str, bytes]:
    try:
        return archives.unpack(data)
    except archives.DAMAGED as error:
        raise Untrusted(f"{archive} is not an archive of Owlery's: {error}.") from None
