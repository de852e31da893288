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


def unused_splits(count: int) -> str:
    names = "".join(f"name spare{number} : nonce @ a\n" for number in range(count))
    splits = "".join(f"corr_case spare{number} in\n" for number in range(count))
    return f"{DECLARATIONS}{names}def once() @ a : Unit = {splits}{ROUND} ()\n"


ROWS = [
    Row("defs", 50, many_defs),
    Row("rounds in one def", 3, long_def),
    Row("rounds in one def", 10, long_def),
    Row("rounds in a def with an error", 10, long_leaking_def, is_rejected=True),
    Row("rounds in a def with an error", 30, long_leaking_def, is_rejected=True),
    Row("corr_case on unused names", 10, unused_splits),
]
