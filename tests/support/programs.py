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
WITH_HOLE = SEALED.replace("output sealed", "assume corr(note); output get(note); output sealed")
"""It sends its secret in the clear, on the line of the leak."""


def distinct(source=SEALED):
    """The same program, as a request that no cache has seen."""
    return f"{source}// {secrets.token_hex(8)}\n"
