"""Every error leaves as an RFC 9457 problem document."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from sqlalchemy import exc
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from owlery_api import wording
from owlery_core.errors import Refusal, StoreFault, Unavailable
from owlery_core.schemas import Problem

MEDIA_TYPE = "application/problem+json"
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"description": text, "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}
    for status, text in {
        "4XX": "The request is refused, and `detail` says why. A 429 has `Retry-After`.",
        "503": "A part of the service is away. Try again after `Retry-After`.",
    }.items()
}

log = logging.getLogger(__name__)


class _ProblemResponse(Response):
    """A browser that opens the address as a page gets the message alone, since it would show the JSON as it is."""

    def __init__(self, document: Problem, headers: Mapping[str, str] | None) -> None:
        super().__init__(document.model_dump_json(), document.status, headers, MEDIA_TYPE)
        self._for_people = PlainTextResponse(document.message, document.status, headers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Not `text/html`, which some HTTP libraries accept by default.
        if "application/xhtml+xml" in Headers(scope=scope).get("accept", ""):
            await self._for_people(scope, receive, send)
        else:
            await super().__call__(scope, receive, send)


def problem(status: int, detail: str, message: str | None = None, headers: Mapping[str, str] | None = None) -> Response:
    """Without a `message`, the detail must itself be fit for a person."""
    detail, message = (text.encode(errors="backslashreplace").decode() for text in (detail, message or detail))
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, message=message)
    return _ProblemResponse(document, headers)


def refusal_response(request: Request, refusal: Refusal) -> Response:
    headers = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
    if refusal.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    return problem(refusal.status, str(refusal), wording.refused(refusal, request.scope["path"]), headers)


def _describe(error: Mapping[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return f"The body is not valid JSON: {error['ctx']['error']} at character {error['loc'][-1]}."
    if isinstance(error.get("input"), bytes):
        return "The body must be JSON, sent with `Content-Type: application/json`."
    place = ".".join(str(part)[:100] for part in error["loc"][1:] or error["loc"])
    return f"`{place}`: {error['msg']}."


def install(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(request: Request, refusal: Refusal) -> Response:
        return refusal_response(request, refusal)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        errors = error.errors()[:5]
        return problem(422, " ".join(map(_describe, errors)), wording.invalid(errors[0], request.scope["path"]))

    @app.exception_handler(HTTPException)
    async def from_framework(request: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, UnicodeDecodeError):
            return problem(422, "The body is not UTF-8.", wording.OUT_OF_STEP)
        if isinstance(error.__cause__, RecursionError):
            return problem(422, "The body's JSON is nested too deeply.", wording.OUT_OF_STEP)
        message = {
            HTTPStatus.NOT_FOUND.value: wording.absent(request.scope["path"]),
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE.value: f"{error.detail} Remove some files, and try again.",
        }.get(error.status_code, wording.OUT_OF_STEP)
        return problem(error.status_code, f"{error.detail.rstrip('.')}.", message, error.headers)

    @app.exception_handler(StoreFault)
    async def store_failed(request: Request, fault: StoreFault) -> Response:
        log.error("%s", fault.for_operators)
        return refusal_response(request, fault)

    @app.exception_handler(exc.TimeoutError)
    async def database_busy(request: Request, error: exc.TimeoutError) -> Response:
        log.error("No connection to the database came free: %s", error)
        return refusal_response(request, Unavailable("The database is too busy."))

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> Response:
        return problem(500, "Owlery failed. The server's log has the cause.", wording.FAILED)
