"""Small Owl programs for the service to work on."""

import secrets

SEALED = """locality alice
locality bob
name note : nonce @ alice
name k : enckey Name(note) @ alice, bob

def tell() @ alice : Unit =
    let sealed = aenc(get(k), get(note)) in
    output sealed to endpoint(bob)

def listen() @ bob : Option (sec(k)? Name(note)) =
    input sealed in
    corr_case k in
    adec(get(k), sealed)
"""
LEAKY = SEALED.replace("output sealed", "output get(note)")
LEAK_LINE = 8
NEEDS_HELP = """locality alice
name note : nonce @ alice
def tell() @ alice : Unit =
    let constant : Data<[note]> = 0x00 in
    output constant
"""
"""It sends a constant, under a type that says it may be secret."""
WITH_HOLE = SEALED.replace("output sealed", "assume corr(note); output get(note); output sealed")
"""It sends its secret in the clear, on the line of the leak."""
ENDLESS = (
    "locality here\n"
    + "".join(f"name k{n} : mackey Data<adv> @ here\n" for n in range(40))
    + "def slow(x : Data<adv>) @ here : Unit =\n"
    + "".join(f"    corr_case k{n} in let _ = mac_vrfy(get(k{n}), x, x) in\n" for n in range(40))
    + "    output x\n"
)
"""Each `mac_vrfy` needs its split, which doubles the solver's work. So its check goes on until it is stopped."""


def distinct(source=SEALED):
    """The same program, as a request that no cache has seen."""
    return f"{source}// {secrets.token_hex(8)}\n"
