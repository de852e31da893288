"""SARIF's rules, from the pages that `owl explain` shows. A client in CI has those pages, but no `owl`."""

from owlery_core.settings import EXPLANATIONS

_ASSUMPTION = """# The proof rests on an assumption

The checker takes this for granted about the world or the primitives, as the message says. It is no hole in the proof.

`docs/proofs.md` describes each kind, under "Assumptions".
"""

ATTACK = """# There is an attack on the protocol

An attacker on the network can break this claim. Owlery has replayed the steps of this result with real cryptography.

`docs/attacks.md` describes the attacker, and each kind of attack.
"""


def page_of(code: str) -> str:
    # The code comes from a server, so it is never made into a path.
    page = next((path for path in EXPLANATIONS.glob("*.md") if path.stem == code), None)
    if page is None:
        return f"# {code}\n\nThe server knows this code, and this client does not. Upgrade it, or run `owl explain`.\n"
    return page.read_text(encoding="utf-8")


def page_of_assumption(group: str) -> str:
    return page_of("hole") if group == "hole" else _ASSUMPTION


def rule(name: str, page: str) -> dict[str, object]:
    """A page's first line is its title, and its first paragraph sums it up."""
    title, summary, *_ = page.split("\n\n")
    return {
        "id": name,
        "shortDescription": {"text": title.removeprefix("# ")},
        "fullDescription": {"text": " ".join(summary.split())},
        "help": {"text": page, "markdown": page},
    }
