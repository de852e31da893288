"""Puts `owl`, the built IDE and the examples into a wheel. An editable install uses the checkout's own."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


def _run(folder: Path, program: str, *arguments: str) -> None:
    if shutil.which(program) is None:
        raise RuntimeError(f"Building Owlery needs Rust and Node.js, and `{program}` is not on PATH.")
    subprocess.run([program, *arguments], cwd=folder, check=True)


class Bundle(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        toolchain, frontend = root / "toolchain", root / "frontend"
        _run(toolchain, "cargo", "build", "--release", "--locked", "--bin", "owl")
        if not (frontend / "node_modules").is_dir():
            _run(frontend, "npm", "ci", "--no-audit", "--no-fund")
        _run(frontend, "npm", "run", "build")
        target = toolchain / os.environ.get("CARGO_TARGET_DIR", "target")
        build_data["shared_scripts"][str(target / "release/owl")] = "owl"
        build_data["force_include"][str(frontend / "dist")] = "owlery_core/bundled/frontend"
        build_data["force_include"][str(root / "examples")] = "owlery_core/bundled/examples"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{next(iter(platform_tags()))}"
