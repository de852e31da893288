"""The example protocols, read from their folders."""

from pathlib import Path

from owlery import sources
from owlery.schemas import Example


def read_examples(root: Path) -> list[Example]:
    patterns = (f"*/{sources.MANIFEST}", f"flawed/*/{sources.MANIFEST}")
    return [_read(root, manifest.parent) for pattern in patterns for manifest in sorted(root.glob(pattern))]


def _read(root: Path, folder: Path) -> Example:
    program = sources.read_folder(folder)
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
