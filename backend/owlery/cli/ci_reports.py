"""A job as SARIF, for code scanning, and as JUnit XML, for test reports."""

import json
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from owlery import VERSION
from owlery.cli.progress import describe, printable
from owlery.reports import Assumption, Diagnostic, Span
from owlery.schemas import DefEvent, Job

Json = dict[str, object]
_JUNIT_ELEMENTS = {"succeeded": None, "proved": None, "rejected": "failure", "skipped": "skipped"}


def _location(place: Span | Assumption, root: Path) -> Json:
    region = {"startLine": place.line, "startColumn": place.column}
    if isinstance(place, Span):
        region |= {"endLine": place.end_line, "endColumn": place.end_column}
    return {"physicalLocation": {"artifactLocation": {"uri": quote((root / place.file).as_posix())}, "region": region}}


def _result(rule: str, level: str, text: str, place: Span | Assumption, root: Path) -> Json:
    return {"ruleId": rule, "level": level, "message": {"text": text}, "locations": [_location(place, root)]}


def _diagnostic(diagnostic: Diagnostic, root: Path) -> Json:
    text = "\n".join([diagnostic.message, *describe(diagnostic, root)])
    related = [
        {"id": number, "message": {"text": step.message}, **_location(step, root)}
        for number, step in enumerate(diagnostic.steps)
    ]
    return {**_result(diagnostic.code, diagnostic.severity, text, diagnostic, root), "relatedLocations": related}


def sarif(job: Job, root: Path) -> bytes:
    results = [_diagnostic(diagnostic, root) for diagnostic in job.diagnostics]
    for item in job.assumptions:
        level = "warning" if item.group == "hole" else "note"
        results.append(_result(f"assumption/{item.kind}", level, item.message, item, root))
    rules = [{"id": rule} for rule in sorted({str(result["ruleId"]) for result in results})]
    invocation = {
        "executionSuccessful": job.status in ("succeeded", "rejected"),
        "toolExecutionNotifications": [{"level": "error", "message": {"text": job.error}}] if job.error else [],
    }
    run = {
        "tool": {"driver": {"name": "Owlery", "version": VERSION, "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2).encode()


def junit(job: Job, root: Path, defs: Sequence[DefEvent]) -> bytes:
    """One test for each stage, and one for each def."""
    errors = [item for item in job.diagnostics if item.severity == "error"]
    suite = Element("testsuite", name="owlery")

    def add(group: str, name: str, status: str, ms: float | None, message: str, causes: list[Diagnostic]) -> None:
        case = SubElement(suite, "testcase", classname=group, name=name, time=f"{(ms or 0) / 1000:.3f}")
        if tag := _JUNIT_ELEMENTS.get(status, "error"):
            lines = (f"{root / item.file}:{item.line}:{item.column}: {item.message}" for item in causes)
            outcome = SubElement(case, tag, message=printable(message))
            outcome.text = None if tag == "skipped" else printable("\n".join(lines))

    for stage in job.stages:
        add("stages", stage.name, stage.status, stage.ms, stage.detail or stage.status, errors)
    if job.error and all(stage.status in ("succeeded", "skipped") for stage in job.stages):
        add("stages", "job", job.status, None, job.error, [])
    for item in defs:
        inside = [error for error in errors if error.file == item.file and item.line <= error.line <= item.end_line]
        status = "rejected" if item.status == "failed" else item.status
        add(str(root / item.file), item.name, status, item.ms, item.status, inside)
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    suites = Element("testsuites")
    suites.append(suite)
    return tostring(suites, encoding="unicode", xml_declaration=False).encode()
