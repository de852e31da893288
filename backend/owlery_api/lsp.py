"""A WebSocket to a sandboxed `owl lsp`: one JSON-RPC message per frame."""

import asyncio
import logging
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from owlery_api import access
from owlery_api.service import Service, TheService
from owlery_core.errors import Unavailable
from owlery_core.language_server import LanguageServer, start_language_server
from owlery_core.sandbox import LimitExceeded
from owlery_core.store import owners

SIGN_IN, IDLE, TOO_MANY, DIED = 4401, 4408, 4429, 1011
_RECHECK_SECONDS = 0.25
_RECHECKS_PER_TOKEN_CHECK = 20

router = APIRouter()
log = logging.getLogger(__name__)
Closing = tuple[int, str]


@router.websocket("/lsp")
async def language_server(socket: WebSocket, caller: access.Caller, service: TheService) -> None:
    await socket.accept()  # First, since a browser shows a page the code of a close but not of a refused handshake.
    owner = access.owner_of(caller)
    running, settings = service.language_servers, service.settings
    if owner is None:
        closing = SIGN_IN, "Sign in first."
    elif running.total() >= settings.lsp_servers or (
        owner != owners.LOCAL and running[owner] >= settings.lsp_servers_per_owner
    ):
        closing = TOO_MANY, "Too many language servers are running."
    else:
        running[owner] += 1
        try:
            closing = await _bridge(socket, service)
        finally:
            running[owner] -= 1
    with suppress(RuntimeError, WebSocketDisconnect):  # The page may have gone first.
        await socket.close(*closing)


async def _bridge(socket: WebSocket, service: Service) -> Closing:
    try:
        async with start_language_server(service.settings) as server:
            tasks = [asyncio.create_task(part(socket, server, service)) for part in (_to_server, _to_page, _supervise)]
            try:
                return await next(asyncio.as_completed(tasks))
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
    except (LimitExceeded, Unavailable) as error:
        log.warning("A language server was stopped: %s", error)
        return DIED, str(error)[:100]
    except (EOFError, ConnectionError, WebSocketDisconnect):
        return DIED, "The language server stopped."


async def _to_server(socket: WebSocket, server: LanguageServer, service: Service) -> Closing:
    while True:
        try:
            frame = await asyncio.wait_for(socket.receive(), service.settings.lsp_idle_seconds)
        except TimeoutError:
            return IDLE, "The language server was idle for too long."
        if frame.get("text") is None:
            return 1003, "Send each message as one text frame."
        await server.send(frame["text"])


async def _to_page(socket: WebSocket, server: LanguageServer, _: Service) -> Closing:
    while True:
        await socket.send_text(await server.receive())


async def _supervise(socket: WebSocket, server: LanguageServer, service: Service) -> Closing:
    while access.owner_of(await access.identify(socket, service)):
        for _ in range(_RECHECKS_PER_TOKEN_CHECK):
            await asyncio.sleep(_RECHECK_SECONDS)
            await asyncio.to_thread(server.enforce_limits)
    return SIGN_IN, "The token was revoked."
