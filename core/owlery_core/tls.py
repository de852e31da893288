"""A store's URL that asks for TLS gets TLS that checks the certificate and the host name.

Left alone, Kombu's `rediss://` and libpq's `sslmode=require` encrypt to whoever answers.
"""

import os
import ssl
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from sqlalchemy import URL

from owlery_core.errors import Invalid

_REDIS_CHECKS = {"ssl_cert_reqs": ("required", "CERT_REQUIRED"), "ssl_check_hostname": ("true", "True")}


def checked_redis(urls: str) -> str:
    """Kombu takes several URLs, joined by `;`, and fails over between them."""
    return ";".join(map(_checked_redis, urls.split(";")))


def _checked_redis(url: str) -> str:
    address, _, query = url.partition("?")
    options = dict(parse_qsl(query))
    if not address.lower().startswith("rediss://") and not any(name.startswith("ssl_") for name in options):
        return url
    for name, spellings in _REDIS_CHECKS.items():
        if options.setdefault(name, spellings[0]) not in spellings:
            raise Invalid(
                f"OWLERY_BROKER_URL has `{name}={options[name]}`, but Owlery always checks the certificate."
                " Remove that, and name a private authority with `ssl_ca_certs=FILE`."
            )
    return f"{address}?{urlencode(options)}"


def checked_postgres(url: URL) -> URL:
    def setting(name: str) -> object:
        return url.query.get(name) or os.environ.get(f"PG{name.upper()}")

    if setting("sslmode") not in ("require", "verify-full"):
        return url
    options = {"sslmode": "verify-full"}
    if not setting("sslrootcert") and not (Path.home() / ".postgresql/root.crt").exists():
        # The OpenSSL in psycopg's wheel does not know where this system keeps its authorities.
        options["sslrootcert"] = ssl.get_default_verify_paths().cafile or "system"
    return url.update_query_dict(options)
