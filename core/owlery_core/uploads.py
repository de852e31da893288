"""The project in an uploaded archive. `owl` says which of its files that is, and only those are unpacked."""

import posixpath
import time
from collections.abc import Iterable
from functools import cached_property

from owlery_core import archives, reader, sources
from owlery_core.errors import Invalid, Refusal, TooLarge
from owlery_core.schemas import Unpacked
from owlery_core.settings import Settings

_NOTES = (".md", ".toml")


class Upload:
    def __init__(self, settings: Settings, archive: bytes) -> None:
        self._settings, self._members = settings, archives.members(archive)
        self._texts: dict[str, str] = {}
        self._deadline = time.monotonic() + reader.SECONDS

    def program_at(self, start: str) -> Unpacked:
        """Just what `owl` reads from `start`, a file or a folder of the archive."""
        if start:
            sources.check_path(start)
        reading = self._read(start)
        links = [name for name, member in self._members.items() if member is None and name in reading.visible]
        if reading.lacks_include and links:
            raise Invalid(
                f"An included file is missing, and the archive holds the link {links[0]!r}, which is not followed."
                " Pack the files themselves, as `tar --dereference` does."
            )
        entry = reading.checked_entry()
        return self._unpacked([*reading.opened, *self._other_entries(reading)], entry)

    def program(self, entry: str | None) -> Unpacked:
        """`entry` is named from the folder that the Owl files sit in."""
        if entry is None:
            return self.program_at("")
        start = posixpath.join(_common_folder(self._sources), entry)
        sources.check_path(entry)
        sources.check_entry(start, self._members)
        return self.program_at(start)

    def project(self) -> Unpacked:
        """For editing: also the Owl files that the entry does not use, and the notes beside them."""
        reading = self._read("")
        if not any(name.endswith(".owl") for name in self._sources) and reading.entry is None:
            raise Invalid("The archive holds no .owl file.")
        # With no entry, to leave a file out could make another the only one, and so the entry.
        kept = reading.opened if reading.entry else sorted({*reading.opened, *self._sources})
        for name in kept:
            self._load(name)
        folder = _common_folder([*kept, *self._sources])
        notes = [name for name in reading.visible if name.endswith(_NOTES) and name.startswith(folder)]
        left_out = {}
        for name in (name for name in dict.fromkeys([*self._sources, *notes]) if name not in kept):
            try:
                self._load(name)
                kept = [*kept, name]
            except (Invalid, TooLarge) as refusal:
                left_out[name] = str(refusal)
        return self._unpacked(kept, reading.entry).model_copy(update={"left_out": left_out})

    @cached_property
    def _sources(self) -> list[str]:
        return list(filter(sources.is_source, self._ask("").visible))

    def _other_entries(self, reading: reader.Reading) -> list[str]:
        """An Owl.toml may be for another entry. `owl` does not open that file, but it has to find it."""
        manifests = [name for name in reading.opened if posixpath.basename(name) == sources.MANIFEST]
        entries = [self._ask(posixpath.dirname(name)).entry for name in manifests]
        others = [name for name in entries if name and name not in reading.opened]
        for name in others:
            self._load(name)
        return others

    def _ask(self, start: str) -> reader.Reading:
        if time.monotonic() > self._deadline:
            raise Invalid(reader.TOO_SLOW)
        return reader.read(self._settings, {name: self._texts.get(name, "") for name in self._members}, start)

    def _read(self, start: str) -> reader.Reading:
        """Every file is empty until `owl` has opened it. Then it is unpacked, and `owl` is asked again."""
        faults: dict[str, Refusal] = {}
        while wanted := set((reading := self._ask(start)).opened) - self._texts.keys() - faults.keys():
            for name in sorted(wanted):
                try:
                    self._load(name)
                except (Invalid, TooLarge) as fault:
                    faults[name] = fault  # Once Owl.toml is read, this file may prove to be unused.
        for name in reading.opened:
            if name in faults:
                raise faults[name]
        return reading

    def _load(self, name: str) -> None:
        if name in self._texts:
            return
        sources.check_totals(len(self._texts) + 1, 0)
        if (member := self._members[name]) is None:
            raise Invalid(f"{name!r} in the archive is a link or a device, not a file.")
        data = member(sources.MAX_BYTES + 1)
        sources.check_totals(0, len(data) + sum(len(text.encode()) for text in self._texts.values()))
        self._texts[name] = sources.decode(name, data)

    def _unpacked(self, names: list[str], entry: str | None) -> Unpacked:
        folder = _common_folder(names)
        files = {name.removeprefix(folder): self._texts[name] for name in sorted(names)}
        sources.measure(files)
        return Unpacked(files=files, entry=entry and entry.removeprefix(folder), folder=folder.rstrip("/"))


def _common_folder(names: Iterable[str]) -> str:
    """With its last slash, or empty."""
    folders = [posixpath.dirname(name) for name in names]
    return posixpath.join(posixpath.commonpath(folders), "") if folders else ""
