"""What holds for every request: who may send it, how large it may be, and the headers of its answer."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from owlery_api.problems import problem
from owlery_core import sources
from owlery_core.addresses import is_loopback
from owlery_core.settings import MIB

# JSON may spell each byte of a source with six.
MAX_BODY_BYTES = 6 * sources.MAX_BYTES + MIB
_TOO_LARGE = f"The request is too large: the limit for a project is {sources.MAX_BYTES // MIB} MiB."

_HEADERS = {
    # Monaco sets styles inline. Nothing else is relaxed.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline';"
    " img-src 'self' data: blob:; font-src 'self' data:; connect-src 'self'; worker-src 'self'; manifest-src 'self';"
    " base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}


def is_proxied(headers: Headers) -> bool:
    return any(name in ("forwarded", "via", "x-real-ip") or name.startswith("x-forwarded-") for name in headers)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        objection = _objection(Headers(scope=scope), loopback_only=scope["app"].state.service.is_open)
        if objection and scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            app = problem(403, objection) if objection else self._app
            await app(scope, receive_within_limit, send_with_headers)


def _objection(headers: Headers, *, loopback_only: bool) -> str | None:
    host = headers.get("host", "").lower()
    try:
        # With no tokens, only the Host tells this machine's user from a web page that rebinds its own name to it.
        if loopback_only and not is_loopback(urlsplit(f"//{host}").hostname or ""):
            return "This server answers only to localhost. To serve another name, set OWLERY_ACCESS=token."
        if loopback_only and is_proxied(headers):
            return "This server asks for no tokens, so it does not answer a proxy. Set OWLERY_ACCESS=token."
        if "origin" in headers and urlsplit(headers["origin"]).netloc.lower() != host:
            return "Requests from other web origins are refused. Open Owlery at its own address."
    except ValueError:
        return "The Host or the Origin is malformed."
    return None
