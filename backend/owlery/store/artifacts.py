"""Artifacts, in a folder or in S3. A job lists one only after all of it is stored."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from obstore.exceptions import BaseError
from obstore.store import LocalStore, ObjectStore, from_url

from owlery.errors import Unavailable
from owlery.schemas import Artifact, StageName
from owlery.settings import Settings

_MEDIA_TYPES = {"json": "application/json", "gz": "application/gzip", "rs": "text/plain"}

log = logging.getLogger(__name__)


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        log.error("The artifact store failed: %s", error)
        raise Unavailable("The artifact store cannot be reached.") from error


def _open(settings: Settings) -> ObjectStore:
    if settings.artifacts_url is None:
        return LocalStore(settings.data_dir.resolve() / "artifacts", automatic_cleanup=True, mkdir=True)
    return from_url(settings.artifacts_url, retry_config={"max_retries": 6, "retry_timeout": timedelta(seconds=10)})


class ArtifactStore:
    def __init__(self, settings: Settings) -> None:
        self._store = _open(settings)

    def put(self, job_id: str, stage: StageName, name: str, data: bytes) -> Artifact:
        digest = hashlib.sha256(data).hexdigest()
        # Named by content, so a worker that lost its job cannot overwrite what its successor stored.
        with _reachable():
            self._store.put(f"{job_id}/{digest}", data)
        media_type = _MEDIA_TYPES[name.rpartition(".")[2]]
        return Artifact(name=name, stage=stage, size=len(data), sha256=digest, media_type=media_type)

    def get(self, job_id: str, artifact: Artifact) -> bytes:
        with _reachable():
            data = bytes(self._store.get(f"{job_id}/{artifact.sha256}").bytes())
        if hashlib.sha256(data).hexdigest() != artifact.sha256:
            raise Unavailable(f"The stored {artifact.name} is damaged: it does not match its hash.")
        return data

    def delete_all(self, job_id: str) -> None:
        with _reachable():
            for stored in self._store.list(job_id).collect():
                self._store.delete(stored["path"])

    def probe(self) -> None:
        with _reachable():
            self._store.list_with_delimiter("probe")
