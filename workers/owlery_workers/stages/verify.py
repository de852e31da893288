"""Proves that the Rust does what the specification says."""

import shutil
from pathlib import Path

from owlery import toolchain
from owlery.errors import Unavailable
from owlery.reports import VerifyReport
from owlery.settings import Settings
from owlery_workers.scratch import write_files
from owlery_workers.stages.context import Context, Stopped, first_error

_VERIFIERS = {"builtin": "the built-in validator", "verus": "Verus"}


def run(context: Context) -> str:
    write_files(context.scratch / "crate", context.products.crate)
    arguments = ["verify", "crate", *(["--require-verus"] if context.job.require_verus else [])]
    mounts, variables = _verus_in_the_sandbox(context.settings)
    report, printed = context.owl(arguments, VerifyReport, mounts, variables)
    context.reporter.progress.verifiers = report.verifiers
    context.publish("verify.json", printed)
    if report.disagreement:
        raise Stopped("failed", "Verus and the built-in validator disagree about the generated crate.")
    if report.verdict == "rejected":
        # The protocol was proved, so the fault is our compiler's.
        raise Stopped("failed", f"The generated crate does not meet its specification: {first_error(report)}")
    if report.verdict == "undecided":
        raise Stopped("undecided", first_error(report))
    expected = ["builtin", "verus"] if "OWL_VERUS" in variables or context.job.require_verus else ["builtin"]
    if [(verifier.name, verifier.verdict) for verifier in report.verifiers] != [
        (name, "accepted") for name in expected
    ]:
        raise Stopped("failed", "`owl verify` accepted the crate without the word of every verifier that should run.")
    return "verified by " + " and ".join(_VERIFIERS[verifier.name] for verifier in report.verifiers)


def _verus_in_the_sandbox(settings: Settings) -> tuple[list[Path], dict[str, str]]:
    """What to mount, and which variables to set."""
    if (verus := toolchain.verus()) is None:
        return [], {}
    mounts = [verus.parent, *(Path(folder) for folder in settings.verus_mounts.split(":") if folder)]
    variables = {"OWL_VERUS": str(verus)}
    # Verus's release starts its own Rust through rustup.
    if rustup := shutil.which("rustup"):
        program, home = Path(rustup).resolve(), toolchain.rustup_home()
        mounts += [program, home]
        variables |= {"PATH": f"{program.parent}:/usr/bin:/bin", "RUSTUP_HOME": str(home)}
    for private in (settings.signing_key, settings.data_dir, settings.scratch):
        if holder := next((mount for mount in mounts if private.resolve().is_relative_to(mount.resolve())), None):
            raise Unavailable(f"Verus needs {holder}, where a stage could read the service's data. Move one of them.")
    return mounts, variables
