"""A client for a server's job routes, which rides out dropped connections and restarts."""

import itertools
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from owlery_core.addresses import is_loopback
from owlery_core.errors import Invalid, Lost, Unavailable
from owlery_core.schemas import ACTIVE, Artifact, Event, Job, JobEvent, JobRequest, Unpacked

_PATIENCE_SECONDS = 120
_FIRST_CONTACT_SECONDS = 5
_WORTH_RETRYING = (429, 502, 503, 504)

Answer = TypeVar("Answer", bound=BaseModel)


class RemoteService:
    def __init__(self, url: str, token: str | None, *, token_over_http: bool = False) -> None:
        if not url.startswith(("http://", "https://")):
            raise Invalid(f"The server's address must begin with http:// or https://, and {url!r} does not.")
        self._url = url.rstrip("/")
        try:
            address = httpx.URL(self._url)
        except httpx.InvalidURL as error:
            raise Invalid(f"The server's address {url!r} is malformed: {error}.") from None
        is_plain = address.scheme == "http"
        is_near = is_plain and is_loopback(address.host)
        if token and is_plain and not is_near and not token_over_http:
            raise Invalid(
                f"Anyone on the way to {self._url} could read the token. Use https://, or on a network that you trust,"
                " set OWLERY_TOKEN_OVER_HTTP=true."
            )
        headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        # The server pings every 15 s, so a longer silence is a dead connection.
        # A proxy named in the environment would carry a request for loopback over the network.
        self._client = httpx.Client(base_url=f"{self._url}/api/v1", headers=headers, timeout=45, trust_env=not is_near)
        self._patience = _FIRST_CONTACT_SECONDS
        self._submission = ""

    def _request(self, method: str, path: str, *, stream: bool = False, **options: Any) -> httpx.Response:
        started = time.monotonic()
        for tries in itertools.count():
            pause = min(0.25 * 2**tries, 5)
            try:
                response = self._client.send(self._client.build_request(method, path, **options), stream=stream)
                self._patience = _PATIENCE_SECONDS
                if response.is_success:
                    return response
                trouble = _detail(response)
                if response.status_code not in _WORTH_RETRYING:
                    is_servers_fault = response.is_server_error or response.status_code == Lost.status
                    raise (Unavailable if is_servers_fault else Invalid)(trouble)
                with suppress(KeyError, ValueError):
                    pause = int(response.headers["retry-after"])
            except httpx.TransportError as error:
                trouble = f"Cannot reach {self._url}: {error}."
            if time.monotonic() + pause - started > self._patience:
                break
            if tries == 0:
                print(f"{trouble} Trying again.", file=sys.stderr)
            time.sleep(pause)
        raise Unavailable(trouble)

    def _post(self, shape: type[Answer], path: str, **options: Any) -> Answer:
        try:
            return shape.model_validate_json(self._request("POST", path, **options).content)
        except ValidationError:
            raise Invalid(
                f"{self._url} gave a strange answer. Is it an Owlery server, as new as this client?"
            ) from None

    def unpack(self, archive: bytes, start: str) -> Unpacked:
        return self._post(Unpacked, "/archives", content=archive, params={"start": start})

    def submit(self, request: JobRequest) -> Job:
        self._submission = secrets.token_hex(16)
        headers = {"Idempotency-Key": self._submission}
        return self._post(Job, "/jobs", json=request.model_dump(), headers=headers)

    def events(self, job_id: str) -> Iterator[Event]:
        seen = coming = "0"
        while True:
            response = self._request("GET", f"/jobs/{job_id}/events", stream=True, headers={"Last-Event-ID": seen})
            with suppress(httpx.TransportError):
                for line in _lines(response):
                    field, _, value = line.partition(": ")
                    if field == "id":
                        coming = value
                    elif field == "data":
                        seen, event = coming, JobEvent.model_validate_json(value).root
                        yield event
                        if event.type == "status" and event.status not in ACTIVE:
                            return
            time.sleep(0.25)

    def job(self, job_id: str) -> Job:
        return Job.model_validate_json(self._request("GET", f"/jobs/{job_id}").content)

    def artifact(self, job_id: str, artifact: Artifact) -> bytes:
        return self._request("GET", f"/jobs/{job_id}/artifacts/{artifact.name}").content

    def abandon(self, job_id: str) -> None:
        """Another pipeline may wait for the same job, so this withdraws only our own submission."""
        with suppress(httpx.TransportError):
            self._client.post(f"/jobs/{job_id}/cancel", params={"submission": self._submission}, timeout=3)


def _lines(response: httpx.Response) -> Iterator[str]:
    """Whole lines only, split at line feeds alone: httpx would also split at separators that JSON strings may hold."""
    rest = b""
    try:
        for chunk in response.iter_bytes():
            *lines, rest = (rest + chunk).split(b"\n")
            yield from (line.decode() for line in lines)
    finally:
        response.close()


def _detail(response: httpx.Response) -> str:
    response.read()
    try:
        detail = str(response.json()["detail"])
    except (ValueError, LookupError, TypeError):
        return f"{response.url} answered {response.status_code} {response.reason_phrase}."
    return f"{detail} Here, set OWLERY_TOKEN." if response.status_code == 401 else detail
