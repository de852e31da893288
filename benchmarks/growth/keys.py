"""Long chains of corruption rules, and of derived keys."""

from . import Row


def corruption_chain(count: int) -> str:
    """The last name is sent where the first is corrupt, so the proof follows the whole chain."""
    names = "".join(f"name n{number} : nonce @ a\n" for number in range(count + 1))
    rules = "".join(f"corr [n{number}] ==> [n{number + 1}]\n" for number in range(count))
    return (
        f"locality a\n{names}{rules}name key : enckey Name(n{count}) @ a\n"
        f"def send() @ a : Unit =\n    assert (corr(n0) ==> corr(n{count}));\n"
        f"    let box = aenc(get(key), get(n{count})) in output box\n"
    )


def kdf_chain(count: int) -> str:
    """A ratchet: each chain key gives the next, and the last gives a key that encrypts."""
    types = "nametype Step0 = kdf { x y. True -> strict enckey Name(secret) }\n" + "".join(
        f"nametype Step{number} = kdf {{ x y. True -> strict Step{number - 1} }}\n" for number in range(1, count + 1)
    )
    steps = "".join(
        f"    let k{number - 1} = kdf<0;; kdfkey; 0>(k{number}, 0x, 0x) in\n" for number in range(count, 0, -1)
    )
    return (
        f"locality a\nname secret : nonce @ a\n{types}name root : Step{count} @ a\ncorr [root] ==> [secret]\n"
        f"def send() @ a : Unit =\n    let k{count} = get(root) in\n{steps}"
        "    let key = kdf<0;; enckey; 0>(k0, 0x, 0x) in\n    let box = aenc(key, get(secret)) in output box\n"
    )


ROWS = [Row("a chain of corr rules", 30, corruption_chain), Row("a chain of KDF steps", 10, kdf_chain)]
