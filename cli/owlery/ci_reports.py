"""A job as SARIF, for code scanning, and as JUnit XML, for test reports."""

import json
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from owlery import sarif_rules
from owlery.progress import describe, printable
from owlery_core import VERSION
from owlery_core.proofs import all_allowed, goal_status, holes_in, in_words
from owlery_core.reports import Assumption, Attack, Diagnostic, Span
from owlery_core.schemas import DefEvent, Job

Json = dict[str, object]
_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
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


def _attack(attack: Attack, root: Path) -> Json:
    """Code scanning wants a place for every step, so one that the attacker takes alone stands at the claim."""
    steps = [
        {"location": {"message": {"text": step.text}, **_location(step.place or attack.place, root)}}
        for step in attack.steps
    ]
    flows = [{"threadFlows": [{"locations": steps}]}]
    return {**_result("attack", "error", attack.summary, attack.place, root), "codeFlows": flows}


def sarif(job: Job, root: Path, attacks: Sequence[Attack]) -> bytes:
    results = [_diagnostic(diagnostic, root) for diagnostic in job.diagnostics]
    results += [_attack(attack, root) for attack in attacks]
    pages = {code: sarif_rules.page_of(code) for code in {diagnostic.code for diagnostic in job.diagnostics}}
    pages["attack"] = sarif_rules.ATTACK
    for item in job.assumptions:
        pages[f"assumption/{item.kind}"] = sarif_rules.page_of_assumption(item.group)
        if item.group != "hole":
            results.append(_result(f"assumption/{item.kind}", "note", item.message, item, root))
        elif item.allowed:  # Any other is among the diagnostics, as an error.
            results.append(
                _result(f"assumption/{item.kind}", "warning", f"An allowed hole: {item.message}", item, root)
            )
    rules = [sarif_rules.rule(name, pages[name]) for name in sorted({str(result["ruleId"]) for result in results})]
    invocation = {
        "executionSuccessful": job.status in ("succeeded", "rejected"),
        "toolExecutionNotifications": [{"level": "error", "message": {"text": job.error}}] if job.error else [],
    }
    run = {
        "tool": {"driver": {"name": "Owlery", "version": VERSION, "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"verdict": in_words(job.assumptions) if job.proof else job.status},
    }
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2).encode()


def junit(job: Job, root: Path, defs: Sequence[DefEvent]) -> bytes:
    """One test for each stage, def, goal and hole. A hole that is allowed is a test that was skipped, as is its def."""
    errors = [item for item in job.diagnostics if item.severity == "error"]
    holes = holes_in(job.assumptions)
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
        message: str = item.status
        own_holes = [hole for hole in holes if hole.file == item.file and item.line <= hole.line <= item.end_line]
        if own_holes and status == "proved":
            status, message = "skipped" if all_allowed(own_holes) else "undecided", in_words(own_holes)
        add(str(root / item.file), item.name, status, item.ms, message, inside)
    for goal in job.goals:
        if goal.status in ("failed", "undecided"):
            outcome = "rejected" if job.status == "rejected" else "undecided"
        else:
            outcome = "proved" if goal.status == "proved" and not goal.rests_on_holes else "skipped"
        add("goals", goal.name, outcome, None, f"{goal_status(goal)}: {goal.sentence}", [])
    for hole in holes:
        place = f"{root / hole.file}:{hole.line}"
        add(
            "holes",
            f"{hole.kind} at {place}",
            "skipped" if hole.allowed else "undecided",
            None,
            hole.message,
            [],
        )
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    suites = Element("testsuites")
    suites.append(suite)
    return tostring(suites, encoding="unicode", xml_declaration=False).encode()
