"""What `owlery run` sends to a server."""

import pytest

from owlery import parcel
from owlery_core import archives


def sent(folder, files, target):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return {name for name in archives.members(parcel.pack(folder / target).archive) if not name.endswith(".empty")}


@pytest.mark.parametrize(
    "text",
    [
        '// We do not include the real key, which is in "../prod.key".',
        '// include "../prod.key"',
        '/* /* */ include "../prod.key" */',
        '/* include "../prod.key"',
        '// What to include\ndef f() @ a : Unit = debug "../prod.key"',
        '// entry = "../prod.key"',
    ],
)
def test_a_file_that_is_only_mentioned_stays_here(tmp_path, text):
    assert sent(tmp_path, {"p/main.owl": text, "prod.key": "secret"}, "p") == {"main.owl"}


@pytest.mark.parametrize(
    "text",
    [
        'include"k"',
        '\ufeffinclude\u00a0"k"',
        'include /* "j" */ // "j"\r\n "k"',
        '/* /* */ " */ include "k"',
        'def f() @ a : Unit = debug "/*"\ninclude "k"',
    ],
)
def test_an_included_file_is_sent(tmp_path, text):
    assert sent(tmp_path, {"main.owl": text, "k": "", "j": ""}, "") == {"main.owl", "k"}


def test_a_manifest_sends_its_entry_and_nothing_beside_it(tmp_path):
    manifest = '\ufeffentry = "p/start"\n# entry = "old"\n'
    files = {"Owl.toml": manifest, "p/start": 'include "k"', "p/k": "", "k": "secret", "old": "secret"}
    assert sent(tmp_path, files, "") == {"Owl.toml", "p/start", "p/k"}
