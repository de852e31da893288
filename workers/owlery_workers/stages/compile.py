"""Writes the specification and the Rust."""

import hashlib

from owlery_core.reports import CompileReport
from owlery_core.schemas import CrateFile, CrateFiles
from owlery_core.scratch import read_files, write_files
from owlery_workers.stages.context import PROOFS, Context, require_acceptance


def run(context: Context) -> str:
    write_files(context.scratch / PROOFS, context.products.proofs)
    arguments = ["compile", *context.lay_out_project(), *context.hole_options, "--out", "crate"]
    report, _ = context.owl(arguments, CompileReport)
    require_acceptance(report)
    crate = context.products.crate = read_files(context.scratch / "crate")
    settings = context.products.crate_settings = report.crate
    assert settings, "an acceptance comes with its crate"
    files = [
        CrateFile(path=path, size=len(data), sha256=hashlib.sha256(data).hexdigest(), text=data.decode())
        for path, data in crate.items()
    ]
    context.publish("spec.rs", crate["src/spec.rs"])
    context.publish("owl-map.json", crate["owl-map.json"])
    context.publish(
        "crate-files.json", CrateFiles(files=files, primitives=settings.primitives).model_dump_json().encode()
    )
    return f"{len(crate['src/spec.rs'].splitlines())} lines of specification"
