"""What anyone may read: the examples, the explanations of errors, and the keys that sign attestations."""

import functools
import subprocess
from typing import Annotated

from fastapi import APIRouter, Path
from fastapi.responses import PlainTextResponse

from owlery_api.examples import read_examples
from owlery_api.service import TheService
from owlery_core import toolchain
from owlery_core.errors import NotFound
from owlery_core.schemas import Example, Explanation
from owlery_core.store import fleet

router = APIRouter(tags=["Library"])


@router.get("/examples")
def list_examples(service: TheService) -> list[Example]:
    """The example protocols with their files, the flawed ones last."""
    return read_examples(service.settings)


@router.get("/explanations/{code}")
def explain(code: Annotated[str, Path(pattern=r"^[a-z][a-z0-9-]{0,63}$")]) -> Explanation:
    """The page that `owl explain` prints for a diagnostic's code."""
    return Explanation(code=code, markdown=_explanation(code))


@functools.cache
def _explanation(code: str) -> str:
    result = subprocess.run([toolchain.owl(), "explain", code], capture_output=True, text=True, timeout=10, env={})
    if result.returncode != 0:
        raise NotFound(f"No diagnostic has the code {code!r}.")
    return result.stdout


@router.get("/attestation-keys", response_class=PlainTextResponse)
def get_attestation_keys(service: TheService) -> str:
    """The public keys that this server's workers have signed with, in PEM form, for `owlery attest verify`."""
    return fleet.keys(service.database)
