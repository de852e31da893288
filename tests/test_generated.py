"""The generated Python and TypeScript are what `make generate` would write. A test in `owl-json` holds their schema."""

import os
import subprocess

import pytest

from support.deployment import CHECKOUT, OWLERY


@pytest.mark.parametrize(
    "command",
    [
        "datamodel-codegen --check",
        "npm --prefix frontend run generate:reports -- --check",
        "npm --prefix frontend run generate:api -- --check",
    ],
)
def test_a_generated_file_is_current(command):
    environment = {**os.environ, "PATH": f"{OWLERY.parent}:{os.environ['PATH']}"}
    result = subprocess.run(command.split(), cwd=CHECKOUT, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, f"Run `make generate`.\n{result.stdout}{result.stderr}"
