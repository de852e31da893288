"""Every error leaves as an RFC 9457 problem document."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy import exc
from starlette.exceptions import HTTPException

from owlery.errors import Refusal, StoreFault, Unavailable
from owlery.schemas import Problem

MEDIA_TYPE = "application/problem+json"
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"description": text, "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}
    for status, text in {
        "4XX": "The request is refused, and `detail` says why. A 429 has `Retry-After`.",
        "503": "A part of the service is away. Try again after `Retry-After`.",
    }.items()
}

log = logging.getLogger(__name__)


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    detail = detail.encode(errors="backslashreplace").decode()
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(document.model_dump_json(), status, headers, MEDIA_TYPE)


def refusal_response(refusal: Refusal) -> Response:
    headers = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
    if refusal.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    return problem(refusal.status, str(refusal), headers)


def _describe(error: Mapping[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return f"The body is not valid JSON: {error['ctx']['error']} at character {error['loc'][-1]}."
    if isinstance(error.get("input"), bytes):
        return "The body must be JSON, sent with `Content-Type: application/json`."
    place = ".".join(str(part)[:100] for part in error["loc"][1:] or error["loc"])
    return f"`{place}`: {error['msg']}."


def install(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(_: Request, refusal: Refusal) -> Response:
        return refusal_response(refusal)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return problem(422, " ".join(map(_describe, error.errors()[:5])))

    @app.exception_handler(HTTPException)
    async def from_framework(_: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, UnicodeDecodeError):
            return problem(422, "The body is not UTF-8.")
        if isinstance(error.__cause__, RecursionError):
            return problem(422, "The body's JSON is nested too deeply.")
        return problem(error.status_code, f"{error.detail.rstrip('.')}.", error.headers)

    @app.exception_handler(StoreFault)
    async def store_failed(_: Request, fault: StoreFault) -> Response:
        log.error("%s", fault.for_operators)
        return refusal_response(fault)

    @app.exception_handler(exc.TimeoutError)
    async def database_busy(_: Request, error: exc.TimeoutError) -> Response:
        log.error("No connection to the database came free: %s", error)
        return refusal_response(Unavailable("The database is too busy."))

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> Response:
        return problem(500, "Owlery failed. The server's log has the cause.")
