"""Builds the crate, runs every party honestly, and signs for the result."""

from datetime import UTC, datetime

from owlery_core import archives, attestation, toolchain
from owlery_core.proofs import proof_on
from owlery_core.reports import Judgement
from owlery_core.scratch import read_files
from owlery_workers import cargo
from owlery_workers.stages import honest_run
from owlery_workers.stages.context import Context


def run(context: Context) -> str:
    crate = context.products.crate
    context.products.runner = read_files(cargo.build_example(context, crate))["run"]
    judgement = Judgement.model_validate_json(context.run_protocol("verdict"))
    name = cargo.package_name(crate)
    archive = archives.pack(name, crate)
    context.publish("trace.json", judgement.trace.model_dump_json(indent=2, exclude_unset=True).encode())
    context.publish("sources.tar.gz", archives.pack(f"{name}-sources", context.source_files))
    # A crate whose honest run fails is there to be debugged, but nothing vouches for it.
    if honest_run.passes(judgement):
        key, subjects = (
            attestation.signing_key(context.settings.signing_key),
            {"crate.tar.gz": archive, "spec.rs": crate["src/spec.rs"]},
        )
        context.publish("attestation.json", attestation.sign(key, subjects, _predicate(context, judgement)))
    context.publish("crate.tar.gz", archive)
    if not honest_run.passes(judgement):
        honest_run.stop(context, judgement)
    if judgement.verdict == "one-sided":
        return "built; the protocol has one side only, so it could not be run to its end"
    return "the honest run completed"


def _predicate(context: Context, judgement: Judgement) -> dict[str, object]:
    progress, settings = context.reporter.progress, context.products.crate_settings
    assert settings
    return {
        "job": context.job.job_id,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "sources": {path: attestation.sha256(data) for path, data in context.source_files.items()},
        "settings": {
            "entry": context.job.program.entry,
            "require_verus": context.job.require_verus,
            "allow_holes": context.job.allow_holes,
            "name": context.job.name,
            "crate": settings.model_dump(),
        },
        "toolchain": toolchain.versions(),
        "verifiers": [verifier.model_dump(exclude={"ms"}) for verifier in progress.verifiers],
        "proof": proof_on(progress.assumptions),
        "goals": [goal.model_dump(exclude={"cached"}) for goal in progress.goals],
        "assumptions": progress.model_dump(exclude_unset=True)["assumptions"],
        "honest_run": judgement.verdict,
    }
