"""Many defs, long defs, and defs with many case splits."""

from . import Row

DECLARATIONS = """locality a
name secret : nonce @ a
name key : enckey Name(secret) @ a
name stamp : mackey Data<adv> @ a
name root : kdf { x y. y == 0x01 -> strict enckey Name(secret) } @ a
corr [root] ==> [secret]
"""
ROUND = """input x in let opened = adec(get(key), x) in let tag = mac(get(stamp), x) in
let derived = kdf<0;; enckey; 0>(get(root), 0x, 0x01) in let sealed = aenc(derived, get(secret)) in
assert (length(x ++ 0x00) == length(x) + 1); output tag ++ sealed;
"""


def many_defs(count: int) -> str:
    return DECLARATIONS + "".join(f"def round{number}() @ a : Unit = {ROUND} ()\n" for number in range(count))


def long_def(count: int) -> str:
    return f"{DECLARATIONS}def rounds() @ a : Unit = {ROUND * count} ()\n"


def long_leaking_def(count: int) -> str:
    return f"{DECLARATIONS}def rounds() @ a : Unit = {ROUND * count} output get(key)\n"


def branching_def_with_an_error(count: int) -> str:
    """Each round has a key of its own and a branch, and extends one hash. The error is in the middle."""
    keys = "".join(f"name key{number} : enckey Name(secret) @ a\n" for number in range(count))
    rounds = [
        f"input x in let opened = adec(get(key{number}), x) in let hash = crh(hash ++ x) in\n"
        f"let sent : Data<adv> = if eq(x, 0x00) then aenc(get(key{number}), get(secret)) else hash in\n"
        "output sent;\n"
        for number in range(count)
    ]
    rounds.insert(count // 2, "assert (hash == 0x00);\n")
    return f"{DECLARATIONS}{keys}def rounds() @ a : Unit = let hash = 0x in {''.join(rounds)} ()\n"


def unused_splits(count: int) -> str:
    names = "".join(f"name spare{number} : nonce @ a\n" for number in range(count))
    splits = "".join(f"corr_case spare{number} in\n" for number in range(count))
    return f"{DECLARATIONS}{names}def once() @ a : Unit = {splits}{ROUND} ()\n"


def splits_around(count: int, spare: str, split: str, end: str = "()") -> str:
    """Unused splits before and after two that the proof needs. `#` stands for the number of a spare."""
    names = "".join(spare.replace("#", str(number)) + "\n" for number in range(count))
    splits = [split.replace("#", str(number)) + "\n" for number in range(count)]
    splits.insert(count // 2, "corr_case key in corr_case stamp in\n")
    needs = "let order = mac_vrfy(get(stamp), x, x) in"
    return f"{DECLARATIONS}{names}def once() @ a : Unit = {''.join(splits)}{ROUND} {needs} {end}\n"


def mixed_splits(count: int) -> str:
    return splits_around(count, "name spare# : enckey Name(secret) @ a", "corr_case spare# in")


def leaking_splits(count: int) -> str:
    return splits_around(count, "name spare# : nonce @ a", "corr_case spare# in", "output get(secret)")


def unused_pcases(count: int) -> str:
    return splits_around(count, "func test# arity 0", "pcase test#() == 0x00 in")


ROWS = [
    Row("defs", 50, many_defs),
    Row("rounds in one def", 3, long_def),
    Row("rounds in one def", 10, long_def),
    Row("rounds in a def with an error", 10, long_leaking_def, is_rejected=True),
    Row("rounds in a def with an error", 30, long_leaking_def, is_rejected=True),
    Row("rounds in a def with an error", 100, long_leaking_def, is_rejected=True),
    Row("branches in a def with an error", 30, branching_def_with_an_error, is_rejected=True),
    Row("corr_case on unused names", 10, unused_splits),
    Row("corr_case on unused names", 100, unused_splits),
    Row("corr_case on unused keys, among needed ones", 10, mixed_splits),
    Row("corr_case on unused names, in a def with an error", 10, leaking_splits, is_rejected=True),
    Row("pcase on unused propositions", 10, unused_pcases),
]
