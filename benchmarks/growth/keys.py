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


def ratchet(count: int, cases: str, step: str) -> str:
    """Each chain key gives the next, and the last gives a key that encrypts.

    `cases` are those of each table, with NEXT for the table below it. `step` is the code for one chain key, `key`.
    """
    types = "nametype Step0 = kdf { x y. True -> strict enckey Name(secret) }\n" + "".join(
        f"nametype Step{number + 1} = kdf {{ x y. {cases.replace('NEXT', f'Step{number}')} }}\n"
        for number in range(count)
    )
    return (
        f"locality a\nname secret : nonce @ a\n{types}name root : Step{count} @ a\ncorr [root] ==> [secret]\n"
        f"def send() @ a : Unit =\n    let key = get(root) in\n{step * count}"
        "    let last = kdf<0;; enckey; 0>(key, 0x, 0x) in\n    let box = aenc(last, get(secret)) in output box\n"
    )


NEXT_KEY = "    let key = kdf<0;; kdfkey; 0>(key, 0x, 0x) in\n"
MESSAGE = "    let once = kdf<1;; enckey; 0>(key, 0x, 0x01) in let box = aenc(once, get(secret)) in output box;\n"


def kdf_chain(count: int) -> str:
    return ratchet(count, "True -> strict NEXT", NEXT_KEY)


def kdf_chain_with_messages(count: int) -> str:
    return ratchet(count, "y == 0x -> strict NEXT, y == 0x01 -> strict enckey Name(secret)", MESSAGE + NEXT_KEY)


def kdf_tree(count: int) -> str:
    """Four ways lead from each table to the next."""
    row = "strict NEXT || strict NEXT"
    return ratchet(count, f"y == 0x -> {row}, y == 0x01 -> {row}", NEXT_KEY)


def dh_ratchet(count: int) -> str:
    """Each step mixes in the secret of the two latest exponents, which has an `odh` of its own."""
    text = "locality a\nname x0 : DH @ a\nnametype Step0 = kdf { x y. True -> strict nonce }\n" + "".join(
        f"name x{n + 1} : DH @ a\nnametype Step{n + 1} = kdf {{ x y. True -> strict Step{n} }}\n"
        f"odh mix{n} : x{n}, x{n + 1} -> {{ x y. True -> strict Step{n} }}\n"
        for n in range(count)
    )
    secret = "".join(f" /\\ sec(x{n})" for n in range(count + 1))
    steps = "".join(
        f"    let key = kdf<0; odh mix{n}[0]; kdfkey; 0>(key, dh_combine(dhpk(get(x{n})), get(x{n + 1})), 0x) in\n"
        for n in reversed(range(count))
    )
    return (
        f"{text}name root : Step{count} @ a\n"
        f"def turn() @ a requires sec(root){secret} : Unit =\n    let key = get(root) in\n{steps}    ()\n"
    )


ROWS = [
    Row("a chain of corr rules", 30, corruption_chain),
    Row("a chain of corr rules", 100, corruption_chain),
    Row("a chain of corr rules", 300, corruption_chain),
    Row("a chain of KDF steps", 10, kdf_chain),
    Row("a chain of KDF steps", 30, kdf_chain),
    Row("a chain of KDF steps, each with a message", 10, kdf_chain_with_messages),
    Row("a chain of KDF steps, each with a message", 30, kdf_chain_with_messages),
    Row("a chain of KDF steps, each with a Diffie-Hellman secret", 10, dh_ratchet),
    Row("a chain of KDF steps, each with a Diffie-Hellman secret", 30, dh_ratchet),
    Row("a tree of KDF tables", 30, kdf_tree),
]
