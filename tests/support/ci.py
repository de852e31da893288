"""Runs the commands of the shipped CI files as their runners would."""

import os
import re
import subprocess

import yaml

from support.deployment import CHECKOUT, clean_environment

ACTION = CHECKOUT / "integrations/github-action/action.yml"
GITLAB = CHECKOUT / "integrations/gitlab-ci.yml"


def _bash(script, folder, variables):
    environment = clean_environment() | variables
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=environment).returncode


def action_steps():
    return yaml.safe_load(ACTION.read_text())["runs"]["steps"]


def run_action_step(step, folder, **inputs):
    inputs = {name: item.get("default") for name, item in yaml.safe_load(ACTION.read_text())["inputs"].items()} | inputs
    variables = {
        name: re.sub(r"\$\{\{ inputs\.(\S+) }}", lambda match: inputs[match[1]], value)
        for name, value in step["env"].items()
    }
    runner = {"GITHUB_ACTION_PATH": str(ACTION.parent), "RUNNER_TEMP": str(folder)}
    return _bash(step["run"], folder, variables | runner)


def run_gitlab_job(sections, folder, programs, **variables):
    job = yaml.safe_load(GITLAB.read_text())["prove"]
    script = "\n".join(line for section in sections for line in job[section])
    return _bash(script, folder, {**job["variables"], **variables, "PATH": f"{programs}:{os.environ['PATH']}"})
