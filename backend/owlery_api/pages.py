"""The IDE's files and the API's own page, none of which needs another host."""

import functools
import gzip
import mimetypes
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from starlette.concurrency import run_in_threadpool
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from owlery_core.errors import NotFound, Unavailable

router = APIRouter(include_in_schema=False)

_DOCS = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Owlery API</title>
<link rel="icon" href="data:,"><link rel="stylesheet" href="/docs/files/swagger-ui.css"><div id="docs"></div>
<script src="/docs/files/swagger-ui-bundle.js"></script><script src="/docs/start.js"></script></html>"""


@router.get("/docs")
async def api_page() -> Response:
    return HTMLResponse(_DOCS)


@router.get("/docs/start.js")
async def api_page_script() -> Response:
    start = 'SwaggerUIBundle({url: "/openapi.json", dom_id: "#docs", validatorUrl: null});'
    return Response(start, media_type="text/javascript")


def install(app: FastAPI) -> None:
    app.include_router(router)
    app.mount("/docs/files", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    # As the router's last resort and not as a route, so that a wrong method on a real route still gets its 405.
    no_route = app.router.default

    async def ide(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") in ("GET", "HEAD") and not scope["path"].startswith("/api/"):
            response = await run_in_threadpool(_ide_file, Request(scope))
            await response(scope, receive, send)
        else:
            await no_route(scope, receive, send)

    app.router.default = ide


def _ide_file(request: Request) -> Response:
    root: Path = request.app.state.service.settings.frontend_dir
    if not (root / "index.html").is_file():
        raise Unavailable("The IDE is not built. Run `make setup`.")
    wanted = request.scope["path"].lstrip("/")
    if "." not in wanted:
        wanted = "index.html"
    file = next((path for path in root.rglob("*") if path.relative_to(root).as_posix() == wanted), None)
    if file is None or not file.is_file():
        raise NotFound("There is no such page.")
    headers = {"Vary": "Accept-Encoding"}
    if wanted.startswith("assets/"):
        headers["Cache-Control"] = "public, max-age=31536000, immutable"
    if "gzip" in request.headers.get("accept-encoding", ""):
        headers["Content-Encoding"] = "gzip"
        content = _compressed(file, file.stat().st_mtime_ns)
    else:
        content = file.read_bytes()
    return Response(content, headers=headers, media_type=mimetypes.guess_type(file)[0])


@functools.lru_cache(maxsize=256)
def _compressed(file: Path, _modified: int) -> bytes:
    return gzip.compress(file.read_bytes(), compresslevel=3)
