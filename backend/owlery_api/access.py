"""Who is calling, and signing in."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection

from owlery_api.service import TheService
from owlery_core.errors import SignInNeeded
from owlery_core.schemas import Session, SignIn
from owlery_core.store import owners

COOKIE = "owlery_token"
EXPECTED_OWNER = "Owlery-Owner"
_BAD_TOKEN = "The token is unknown or revoked."

router = APIRouter(prefix="/session", tags=["Access"])


async def identify(connection: HTTPConnection, service: TheService) -> Session:
    scheme, _, bearer = connection.headers.get("authorization", "").partition(" ")
    has_bearer = scheme.lower() == "bearer"
    token = bearer.strip() if has_bearer else connection.cookies.get(COOKIE)
    if token and (owner := await run_in_threadpool(owners.owner_of, service.database, token)):
        return Session(access="token", owner=owner)
    # A stale cookie is ignored, but a client that names a token must not silently become someone else.
    if has_bearer or not (service.is_open or service.settings.access == "anonymous"):
        return Session(access="none", owner=None)
    return Session(access="local", owner=owners.LOCAL) if service.is_open else Session(access="anonymous", owner=None)


Caller = Annotated[Session, Depends(identify)]


def owner_of(caller: Session) -> str | None:
    return owners.ANONYMOUS if caller.access == "anonymous" else caller.owner


async def _owner(caller: Caller, request: Request) -> str:
    owner = owner_of(caller)
    if owner is None:
        raise SignInNeeded("This needs a valid token: sign in, or send `Authorization: Bearer TOKEN`.")
    # The tabs of a browser share one cookie, so it may have changed under the tab that sends this.
    if request.headers.get(EXPECTED_OWNER, owner) != owner:
        raise SignInNeeded("The account that this page was opened for is no longer signed in. Sign in again.")
    return owner


Owner = Annotated[str, Depends(_owner)]


async def _named_owner(owner: Owner) -> str:
    """Anonymous visitors share one owner, so they get nothing that would show them each other's work."""
    if owner == owners.ANONYMOUS:
        raise SignInNeeded("Sign in to keep projects and a list of jobs on this server.")
    return owner


NamedOwner = Annotated[str, Depends(_named_owner)]


@router.get("")
async def get_session(caller: Caller) -> Session:
    """Says who the caller is, and whether they must sign in."""
    return caller


@router.post("")
def sign_in(body: SignIn, request: Request, response: Response, service: TheService) -> Session:
    """Keeps a token in a cookie, for what cannot send a header: event streams, WebSockets and links."""
    token = body.token.strip()
    owner = owners.owner_of(service.database, token)
    if owner is None:
        raise SignInNeeded(_BAD_TOKEN)
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(COOKIE, token, max_age=30 * 86_400, httponly=True, samesite="strict", secure=secure)
    return Session(access="token", owner=owner)


@router.delete("", status_code=204)
async def sign_out(response: Response) -> None:
    """Forgets the cookie. The token stays valid until it is revoked."""
    response.delete_cookie(COOKIE)
