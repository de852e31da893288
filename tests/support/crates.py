"""A job's crate, as its user unpacks and builds it."""

import os
import subprocess

from owlery_core.settings import Settings


def unpacked(client, job, folder):
    subprocess.run(["tar", "-xz"], input=client.artifact(job["id"], "crate.tar.gz"), cwd=folder, check=True)
    [crate] = folder.iterdir()
    return crate


def cargo(crate, *arguments):
    """In one build folder for all tests, so that the dependencies are compiled once."""
    environment = {"CARGO_TARGET_DIR": str(Settings().cache_dir / "test-target"), **os.environ}
    return subprocess.run(["cargo", *arguments], cwd=crate, env=environment, capture_output=True, text=True)


def cargo_test(crate):
    return cargo(crate, "test", "--locked")
