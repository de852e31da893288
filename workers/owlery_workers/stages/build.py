"""Builds the crate, runs every party honestly, and signs for the result."""

from datetime import UTC, datetime

from owlery import archives, attestation, toolchain
from owlery_workers import cargo
from owlery_workers.scratch import read_files
from owlery_workers.stages.context import Context


def run(context: Context) -> str:
    crate = context.products.crate
    context.products.runner = read_files(cargo.build_example(context, crate))["run"]
    trace, completed = context.run_protocol("trace")
    name = cargo.package_name(crate)
    subjects = {"crate.tar.gz": archives.pack(name, crate), "spec.rs": crate["src/spec.rs"]}
    envelope = attestation.sign(attestation.signing_key(context.settings.signing_key), subjects, _predicate(context))
    context.publish("trace.json", trace)
    context.publish("sources.tar.gz", archives.pack(f"{name}-sources", context.source_files))
    context.publish("attestation.json", envelope)
    context.publish("crate.tar.gz", subjects["crate.tar.gz"])
    return "the honest run completed" if completed else "built, but the honest run did not complete"


def _predicate(context: Context) -> dict[str, object]:
    progress = context.reporter.progress
    return {
        "job": context.job.job_id,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "sources": {path: attestation.sha256(data) for path, data in context.source_files.items()},
        "settings": {
            "entry": context.job.program.entry,
            "require_verus": context.job.require_verus,
            "crate": context.products.crate_settings,
        },
        "toolchain": toolchain.versions(),
        "verifiers": [verifier.model_dump(exclude={"ms"}) for verifier in progress.verifiers],
        "assumptions": [assumption.model_dump() for assumption in progress.assumptions],
    }
