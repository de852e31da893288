"""The example protocols, read from their folders."""

from pathlib import Path

from owlery_core import reader, sources
from owlery_core.schemas import Example
from owlery_core.settings import Settings


def read_examples(settings: Settings) -> list[Example]:
    patterns = (f"*/{sources.MANIFEST}", f"flawed/*/{sources.MANIFEST}")
    return [
        _read(settings, found.parent) for pattern in patterns for found in sorted(settings.examples_dir.glob(pattern))
    ]


def _read(settings: Settings, folder: Path) -> Example:
    root = settings.examples_dir
    paths = (path for path in folder.rglob("*") if sources.is_source(path.name))
    files = {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    program = reader.program(settings, files, None)
    readme = (folder / "README.md").read_text(encoding="utf-8")
    heading, _, body = readme.strip().partition("\n")
    return Example(
        id=folder.relative_to(root).as_posix(),
        title=heading.removeprefix("# "),
        summary=" ".join(body.strip().partition("\n\n")[0].split()),
        flawed=folder.parent != root,
        entry=program.entry,
        readme=readme,
        files=program.files,
    )
