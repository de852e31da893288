"""Saved projects, their badges, and share links."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from owlery_api.access import NamedOwner, Owner
from owlery_api.service import TheService
from owlery_core.errors import Unavailable
from owlery_core.proofs import holes_in, proof_on
from owlery_core.schemas import Badge, Id, Job, Lineage, Project, ProjectSummary, ProjectUpdate, Share, Snapshot
from owlery_core.store import housekeeping, projects

router = APIRouter(tags=["Projects"])

WithDeleted = Annotated[bool, Query(description="Gives deleted projects too, with no name and no files.")]
Deletion = Annotated[
    Lineage | None, Query(description="As in a save. The answer is 409 if the project has changed elsewhere.")
]

_BADGE = """<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" aria-label="owlery: {text}">
<rect width="50" height="20" fill="#444"/><rect x="50" width="{right}" height="20" fill="{colour}"/>
<g fill="#fff" font-family="Verdana,sans-serif" font-size="11" text-anchor="middle">
<text x="25" y="14">owlery</text><text x="{middle}" y="14">{text}</text></g></svg>"""
_GREEN, _AMBER, _RED, _GREY = "#2a7d3b", "#946200", "#c22f2f", "#6b6b6b"


@router.get("/projects")
def list_projects(owner: NamedOwner, service: TheService, deleted: WithDeleted = False) -> list[ProjectSummary]:
    """The caller's projects, the last changed first."""
    return projects.summaries(service.database, owner, with_deleted=deleted)


@router.get("/projects/{id}")
def get_project(id: Id, owner: NamedOwner, service: TheService, deleted: WithDeleted = False) -> Project:
    """A project with its files."""
    return projects.get(service.database, owner, id, with_deleted=deleted)


@router.put("/projects/{id}", responses={201: {"model": Project, "description": "It had been deleted, and is back."}})
def save_project(id: Id, body: ProjectUpdate, response: Response, owner: NamedOwner, service: TheService) -> Project:
    """Creates or replaces a project, and gives what is stored. A 409 means that it was changed elsewhere."""
    saved = projects.save(service.database, service.settings, owner, id, body)
    response.status_code = 201 if saved.revived else 200
    return saved.project


@router.delete("/projects/{id}", status_code=204)
def delete_project(id: Id, owner: NamedOwner, service: TheService, lineage: Deletion = None) -> None:
    """Deletes a project, its badge, and its runs' sources and artifacts. Its shares stay."""
    projects.remove(service.database, owner, id, lineage)
    with suppress(Unavailable):  # Housekeeping tries again, as it does for a run that has yet to stop.
        housekeeping.expire_discarded(service.database, service.artifacts, owner)


@router.post("/projects/{id}/badge")
def create_badge(id: Id, request: Request, owner: NamedOwner, service: TheService) -> Badge:
    """The address of a public picture that shows how the project's last job ended."""
    return Badge(url=str(request.url_for("get_badge", key=projects.badge_key(service.database, owner, id))))


@router.get("/badges/{key}.svg", response_class=Response, responses={200: {"content": {"image/svg+xml": {}}}})
def get_badge(key: Id, service: TheService) -> Response:
    """Needs no token."""
    text, colour = _badge_text(projects.badge_job(service.database, key))
    right = 7 * len(text) + 12
    picture = _BADGE.format(text=text, colour=colour, right=right, width=50 + right, middle=50 + right / 2)
    return Response(picture, media_type="image/svg+xml")


def _badge_text(job: Job | None) -> tuple[str, str]:
    if job is None:
        return "no runs", _GREY
    if job.status != "succeeded":
        return job.status, _RED if job.status == "rejected" else _GREY
    claim = "checked" if job.through in ("check", "compile") else "verified"
    holes = len(holes_in(job.assumptions))
    match proof_on(job.assumptions):
        case "complete":
            return claim, _GREEN
        case "assuming":
            return f"{claim}, assuming {holes} hole{'s' * (holes > 1)}", _AMBER
        case "incomplete":
            return "undecided", _GREY
        case "empty":
            return "nothing to prove", _GREY


@router.post("/shares", status_code=201)
def create_share(body: Snapshot, owner: Owner, service: TheService) -> Share:
    """Stores a snapshot that never changes or expires."""
    return projects.share(service.database, service.settings, owner, body)


@router.get("/shares/{id}")
def get_share(id: Id, service: TheService) -> Share:
    """Needs no token: whoever has the id may read it."""
    return projects.get_share(service.database, id)
