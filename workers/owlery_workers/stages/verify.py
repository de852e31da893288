"""Proves that the Rust does what the specification says."""

from owlery_core.reports import VerifyReport
from owlery_core.scratch import write_files
from owlery_workers import verus
from owlery_workers.stages.context import PROOFS, Context, Stopped, first_error

_VERIFIERS = {"builtin": "the built-in validator", "verus": "Verus"}
_HIDDEN = (
    "A stage sees only Verus's own folder. If Verus runs outside the sandbox, name the other folders that it needs,"
    " such as those of its libraries, in OWLERY_VERUS_MOUNTS."
)


def run(context: Context) -> str:
    write_files(context.scratch / "crate", context.products.crate)
    arguments = ["verify", "crate", *(["--require-verus"] if context.job.require_verus else [])]
    if installed := verus.find(context.settings):
        write_files(context.scratch / PROOFS, verus.verified_runtime(context, installed))
        arguments.append(f"--threads={context.limits.cores}")
        report, printed = context.owl(arguments, VerifyReport, installed.mounts, installed.variables)
    else:
        report, printed = context.owl(arguments, VerifyReport)
    context.reporter.progress.verifiers = report.verifiers
    context.publish("verify.json", printed)
    if report.disagreement:
        raise Stopped("failed", "Verus and the built-in validator disagree about the generated crate.")
    if report.verdict == "rejected":
        # The protocol was proved, so the fault is our compiler's.
        raise Stopped("failed", f"The generated crate does not meet its specification: {first_error(report)}")
    if report.verdict == "undecided":
        reason = first_error(report)
        raise Stopped("undecided", f"{reason.rstrip('.')}. {_HIDDEN}" if ") did not run: " in reason else reason)
    expected = ["builtin", "verus"] if installed or context.job.require_verus else ["builtin"]
    if [(verifier.name, verifier.verdict) for verifier in report.verifiers] != [
        (name, "accepted") for name in expected
    ]:
        raise Stopped("failed", "`owl verify` accepted the crate without the word of every verifier that should run.")
    return "verified by " + " and ".join(_VERIFIERS[verifier.name] for verifier in report.verifiers)
