"""In-toto statements in DSSE envelopes, signed with Ed25519."""

import base64
import hashlib
import json
import os
import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from owlery_core.errors import Invalid

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:owlery:verification:v1"

_PUBLIC_KEY = re.compile(r"-----BEGIN PUBLIC KEY-----.+?-----END PUBLIC KEY-----", re.DOTALL)


class Untrusted(Exception):
    """The attestation does not vouch for these bytes."""


def sha256(data: bytes) -> dict[str, str]:
    return {"sha256": hashlib.sha256(data).hexdigest()}


def signing_key(path: Path) -> Ed25519PrivateKey:
    """Made at first use, so that no two installations share one."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        pem = Ed25519PrivateKey.generate().private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft, suppress(FileExistsError):
            draft.write(pem)
            os.fsync(draft.fileno())
            os.link(draft.name, path)  # Of several processes that start at once, one wins.
    key = serialization.load_pem_private_key(path.read_bytes(), password=None)
    if not isinstance(key, Ed25519PrivateKey):
        raise Invalid(f"{path} is not an Ed25519 private key.")
    return key


def public_pem(key: Ed25519PublicKey) -> str:
    return key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()


def public_keys(pem: str) -> list[Ed25519PublicKey]:
    with suppress(ValueError):
        loaded = [serialization.load_pem_public_key(block.encode()) for block in _PUBLIC_KEY.findall(pem)]
        if keys := [key for key in loaded if isinstance(key, Ed25519PublicKey)]:
            return keys
    raise Invalid("The key file holds no Ed25519 public key in PEM form.")


def _signed_bytes(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    return b"DSSEv1 %d %b %d %b" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def _envelope(payload: bytes, signature: bytes, key: Ed25519PublicKey) -> bytes:
    signed = {"keyid": sha256(key.public_bytes_raw())["sha256"], "sig": base64.b64encode(signature).decode()}
    envelope = {"payloadType": PAYLOAD_TYPE, "payload": base64.b64encode(payload).decode(), "signatures": [signed]}
    return json.dumps(envelope).encode()


def sign(key: Ed25519PrivateKey, subjects: Mapping[str, bytes], predicate: Mapping[str, object]) -> bytes:
    statement = {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": name, "digest": sha256(data)} for name, data in subjects.items()],
        "predicateType": PREDICATE_TYPE,
        "predicate": predicate,
    }
    payload = json.dumps(statement, sort_keys=True).encode()
    return _envelope(payload, key.sign(_signed_bytes(payload)), key.public_key())


def verify(envelope: bytes, keys: list[Ed25519PublicKey], crate: bytes) -> dict[str, Any]:
    """The predicate, if one of `keys` signed it for exactly this crate."""
    try:
        parsed = json.loads(envelope)
        payload = base64.b64decode(parsed["payload"], validate=True)
        signature = base64.b64decode(parsed["signatures"][0]["sig"], validate=True)
    except (ValueError, LookupError, TypeError):
        raise Untrusted("The attestation is not a DSSE envelope.") from None
    signer = next((key for key in keys if _has_signed(key, payload, signature)), None)
    if signer is None:
        raise Untrusted("The signature is not this key's: the attestation was changed, or another server made it.")
    if parsed != json.loads(_envelope(payload, signature, signer)):
        raise Untrusted("The attestation's envelope was changed.")
    statement = json.loads(payload)
    if (statement["_type"], statement["predicateType"]) != (STATEMENT_TYPE, PREDICATE_TYPE):
        raise Untrusted("The attestation is not one of Owlery's.")
    if {"name": "crate.tar.gz", "digest": sha256(crate)} not in statement["subject"]:
        raise Untrusted("The archive is not the one that was attested: its hash differs.")
    predicate: dict[str, Any] = statement["predicate"]
    return predicate


def _has_signed(key: Ed25519PublicKey, payload: bytes, signature: bytes) -> bool:
    try:
        key.verify(signature, _signed_bytes(payload))
    except InvalidSignature:
        return False
    return True
