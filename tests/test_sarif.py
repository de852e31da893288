"""What code scanning needs of a SARIF log, from both commands that write one."""

import json
import subprocess

import pytest

from owlery import sarif_rules
from owlery_core import toolchain
from support.deployment import CHECKOUT, owlery
from support.programs import LEAK_LINE, LEAKY, WITH_HOLE

PAGES = CHECKOUT / "toolchain/crates/owl-cli/explain"


def rules_of(log):
    assert log["$schema"].endswith("/sarif-schema-2.1.0.json")
    [run] = log["runs"]
    rules = {rule.pop("id"): rule for rule in run["tool"]["driver"]["rules"]}
    assert rules.keys() == {result["ruleId"] for result in run["results"]}
    for rule in rules.values():
        assert all(rule[part]["text"] for part in ("shortDescription", "fullDescription", "help"))
    return rules


@pytest.mark.parametrize(
    ("source", "code", "ours"),
    [(LEAKY, "leak", "leak"), (WITH_HOLE, "hole", "assumption/assume")],
    ids=["leak", "hole"],
)
def test_both_commands_describe_a_rule_by_its_page(local_server, tmp_path, source, code, ours):
    (tmp_path / "main.owl").write_text(source)
    check = [toolchain.owl(), "check", "main.owl", "--allow-holes", "--no-cache", "--format", "sarif"]
    rule = rules_of(json.loads(subprocess.run(check, cwd=tmp_path, capture_output=True).stdout))[code]
    options = ["--server", local_server.url, "--through", "check", "--allow-holes", "--sarif", "log"]
    owlery("run", "main.owl", *options, cwd=tmp_path)
    assert rules_of(json.loads((tmp_path / "log").read_text()))[ours] == rule
    assert rule["help"]["markdown"] == (PAGES / f"{code}.md").read_text()


def test_an_attack_is_a_result_with_its_steps(local_server, tmp_path):
    (tmp_path / "main.owl").write_text(LEAKY)
    owlery("run", "main.owl", "--server", local_server.url, "--out", "out", "--sarif", "log", cwd=tmp_path)
    log = json.loads((tmp_path / "log").read_text())
    assert rules_of(log).keys() == {"leak", "attack"}
    [attack] = json.loads((tmp_path / "out/attack.json").read_text())["attacks"]
    [result] = [result for result in log["runs"][0]["results"] if result["ruleId"] == "attack"]
    assert result["message"]["text"] == attack["summary"]
    steps = [step["location"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert [step["message"]["text"] for step in steps] == [step["text"] for step in attack["steps"]]
    assert LEAK_LINE in [step["physicalLocation"]["region"]["startLine"] for step in steps]


def test_every_page_gives_descriptions_that_github_takes():
    for page in PAGES.glob("*.md"):
        rule = sarif_rules.rule(page.stem, sarif_rules.page_of(page.stem))
        for part in ("shortDescription", "fullDescription"):
            text = rule[part]["text"]
            assert 0 < len(text) <= 1024 and "\n" not in text and not text.startswith(("#", "```")), page


def test_a_code_from_a_server_names_no_file():
    assert "this client does not" in sarif_rules.page_of("../../../../README")
