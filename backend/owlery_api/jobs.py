"""Submitting jobs and following them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from sse_starlette import EventSourceResponse
from starlette.concurrency import run_in_threadpool

from owlery_api.access import NamedOwner, Owner
from owlery_api.service import Service, TheService
from owlery_core import reader, sources, uploads
from owlery_core.errors import Lost, NotFound
from owlery_core.schemas import (
    ACTIVE,
    DEFAULT_SESSIONS,
    MOST_SESSIONS,
    Id,
    Job,
    JobPage,
    JobRequest,
    Sources,
    StageName,
    Title,
    Unpacked,
)
from owlery_core.store import jobs
from owlery_core.store.streams import Cursor, Page
from owlery_core.store.submissions import Order

router = APIRouter(tags=["Jobs"])

Wait = Annotated[
    float, Query(ge=0, le=3600, description="Hold the answer until the job ends, for at most so many seconds.")
]
IdempotencyKey = Annotated[
    str | None, Header(max_length=200, description="A retry with the same key gets the same job, for a day.")
]
Withdrawn = Annotated[
    str | None,
    Query(
        max_length=200,
        pattern=r"^[^\x00]*$",
        description="The Idempotency-Key of your submission. The job then goes on if another submission waits for it.",
    ),
]
Start = Annotated[
    str | None, Query(description="Give only what `owl` reads from this file or folder of the archive. Empty: the top.")
]
_LAST_EVENT = 2**31 - 1
_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_ARCHIVE_BODY = {"requestBody": {"required": True, "description": "A zip, tar or tar.gz file.", "content": _BINARY}}


async def _wait(service: Service, owner: str, job: Job, seconds: float) -> Job:
    if not seconds or job.status not in ACTIVE:
        return job
    with suppress(TimeoutError):
        await asyncio.wait_for(service.watch.until_end(job.id), seconds)
    return await run_in_threadpool(jobs.get, service.database, owner, job.id)


@router.post("/jobs", status_code=202, responses={200: {"model": Job, "description": "A repeat: the earlier job."}})
async def submit_job(
    body: JobRequest,
    response: Response,
    owner: Owner,
    service: TheService,
    wait: Wait = 0,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Queues a job. A request that is in flight, or that this toolchain has decided before, gets that same job."""
    program = await asyncio.wrap_future(reader.start_program(service.settings, body.files, body.entry))
    submission = await service.intake.submit(Order(owner, body, program, idempotency_key))
    response.status_code = 200 if submission.repeat else 202
    response.headers["Location"] = f"/api/v1/jobs/{submission.job.id}"
    return await _wait(service, owner, submission.job, wait)


async def _upload(request: Request, _: Owner, service: TheService) -> uploads.Upload:
    return await run_in_threadpool(uploads.Upload, service.settings, await request.body())


Upload = Annotated[uploads.Upload, Depends(_upload)]


@router.post(
    "/jobs/archive",
    status_code=202,
    responses={200: {"model": Job, "description": "A repeat: the earlier job."}},
    openapi_extra=_ARCHIVE_BODY,
)
async def submit_archive(
    upload: Upload,
    response: Response,
    owner: Owner,
    service: TheService,
    entry: str | None = None,
    through: StageName = "bench",
    require_verus: bool = False,
    allow_holes: bool = False,
    fresh: bool = False,
    sessions: Annotated[int, Query(ge=1, le=MOST_SESSIONS)] = DEFAULT_SESSIONS,
    name: Title | None = None,
    project: Id | None = None,
    wait: Wait = 0,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Queues a job for the program in an archive."""
    program = await run_in_threadpool(upload.program, entry)
    body = JobRequest(
        files=program.files,
        entry=program.entry,
        through=through,
        require_verus=require_verus,
        allow_holes=allow_holes,
        fresh=fresh,
        sessions=sessions,
        name=name or sources.project_name(program.folder.rpartition("/")[2]),
        project=project,
    )
    return await submit_job(body, response, owner, service, wait, idempotency_key)


@router.post("/archives", openapi_extra=_ARCHIVE_BODY)
def unpack_archive(upload: Upload, start: Start = None) -> Unpacked:
    """Gives the project in an archive, and stores nothing."""
    return upload.project() if start is None else upload.program_at(start)


@router.get("/jobs")
def list_jobs(
    owner: NamedOwner,
    service: TheService,
    project: Id | None = None,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9]{1,18}$")] = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> JobPage:
    """The caller's jobs, or one project's, newest first."""
    return jobs.page(service.database, owner, project, int(cursor) if cursor else None, limit)


def _own_job(id: Id, owner: Owner, service: TheService) -> Job:
    return jobs.get(service.database, owner, id)


OwnJob = Annotated[Job, Depends(_own_job)]


@router.get("/jobs/{id}")
async def get_job(job: OwnJob, owner: Owner, service: TheService, wait: Wait = 0) -> Job:
    """The job as it stands."""
    return await _wait(service, owner, job, wait)


@router.get("/jobs/{id}/sources")
def get_job_sources(id: Id, owner: Owner, service: TheService) -> Sources:
    """The files that the job was given."""
    return jobs.get_sources(service.database, owner, id)


@router.post("/jobs/{id}/cancel")
def cancel_job(id: Id, owner: Owner, service: TheService, submission: Withdrawn = None) -> Job:
    """A queued job ends at once, and a running one within a moment. A job that has ended stays as it is."""
    return jobs.cancel(service.database, owner, id, submission)


@router.get(
    "/jobs/{id}/events",
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {"schema": {"$ref": "#/components/schemas/JobEvent"}}}}},
)
async def stream_events(
    id: Id,
    owner: Owner,
    service: TheService,
    after: Annotated[int, Query(ge=0, le=_LAST_EVENT, description="For clients that cannot set Last-Event-ID.")] = 0,
    last_event_id: Annotated[int, Header(ge=0, le=_LAST_EVENT)] = 0,
) -> Response:
    """Server-sent events, numbered from 1. The stream ends when the job does."""
    cursor = Cursor(owner, id, max(after, last_event_id))
    return EventSourceResponse(_events(service, cursor, await service.events.ask(cursor)), send_timeout=60)


async def _events(service: Service, cursor: Cursor, page: Page) -> AsyncIterator[bytes]:
    with suppress(NotFound):  # The job may be deleted meanwhile.
        while True:
            if page:
                cursor = replace(cursor, after=page[-1][0])
                yield "".join(f"id: {number}\ndata: {data}\n\n" for number, data in page).encode()
            position = await service.watch.until_event(cursor.job_id, cursor.after)
            if position.last_event <= cursor.after:
                return
            page = await service.events.ask(cursor)


@router.get(
    "/jobs/{id}/artifacts/{name}",
    response_class=Response,
    responses={200: {"content": {"application/gzip": {}, "application/json": {}, "text/plain": {}}}},
)
def get_artifact(name: Id, job: OwnJob, service: TheService) -> Response:
    """One of the job's `artifacts`, such as `crate.tar.gz` or `bench.json`."""
    artifact = next((artifact for artifact in job.artifacts if artifact.name == name), None)
    if artifact is None:
        raise NotFound(f"The job has no artifact {name!r}: it is {'expired' if job.expired else job.status}.")
    try:
        data = service.artifacts.get(job.id, artifact)
    except Lost:
        jobs.stop_reusing(service.database, job.id)
        raise
    headers = {"Content-Disposition": f'attachment; filename="{artifact.name}"', "ETag": f'"{artifact.sha256}"'}
    return Response(data, headers=headers, media_type=artifact.media_type)
