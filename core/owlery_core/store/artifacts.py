"""Artifacts, in a folder or in S3. A job lists one only after all of it is stored."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from http import HTTPStatus

from obstore.exceptions import BaseError, PermissionDeniedError, UnauthenticatedError
from obstore.store import LocalStore, ObjectStore, from_url

from owlery_core import disks
from owlery_core.errors import Lost, StoreFault
from owlery_core.schemas import Artifact, StageName
from owlery_core.settings import Settings

_MEDIA_TYPES = {"json": "application/json", "gz": "application/gzip", "rs": "text/plain"}
_ENDPOINT_VARIABLES = ("AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3")
_REFUSED = re.compile(r"status code: (\d{3})")
"""obstore has no field for what S3 answered."""
_WHAT = "the artifact store"


def _open(url: str) -> ObjectStore:
    is_plain = any(os.environ.get(name, "").lower().startswith("http://") for name in _ENDPOINT_VARIABLES)
    return from_url(
        url,
        client_options={"allow_http": True} if is_plain and "AWS_ALLOW_HTTP" not in os.environ else None,
        retry_config={"max_retries": 6, "retry_timeout": timedelta(seconds=10)},
    )


class ArtifactStore:
    def __init__(self, settings: Settings) -> None:
        if settings.artifacts_url:
            self._folder, self._store = None, _open(settings.artifacts_url)
        else:
            self._folder = settings.data_dir.resolve() / "artifacts"
            self._store = LocalStore(self._folder, automatic_cleanup=True, mkdir=True)

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            self.probe_disk()
            if isinstance(error, PermissionDeniedError | UnauthenticatedError):
                raise StoreFault("The artifact store refuses Owlery's request: it lacks the permission.") from error
            answer = _REFUSED.search(str(error))
            if answer and int(answer[1]) == HTTPStatus.INSUFFICIENT_STORAGE:
                raise disks.full(_WHAT) from error
            trouble = "failed" if answer or self._folder else "cannot be reached"
            raise StoreFault(f"The artifact store {trouble}. The server's log has the cause.") from error

    def put(self, job_id: str, stage: StageName, name: str, data: bytes) -> Artifact:
        digest = hashlib.sha256(data).hexdigest()
        self.require_room(len(data))
        # Named by content, so a worker that lost its job cannot overwrite what its successor stored.
        with self._explaining_faults():
            self._store.put(f"{job_id}/{digest}", data)
        media_type = _MEDIA_TYPES[name.rpartition(".")[2]]
        return Artifact(name=name, stage=stage, size=len(data), sha256=digest, media_type=media_type)

    def get(self, job_id: str, artifact: Artifact) -> bytes:
        advice = "Submit the project again, and it will run afresh."
        with self._explaining_faults():
            try:
                data = bytes(self._store.get(f"{job_id}/{artifact.sha256}").bytes())
            except FileNotFoundError:
                raise Lost(f"The stored {artifact.name} is lost. {advice}") from None
        if hashlib.sha256(data).hexdigest() != artifact.sha256:
            raise Lost(f"The stored {artifact.name} is damaged: it does not match its hash. {advice}")
        return data

    def holds(self, job_id: str, artifacts: Iterable[Artifact]) -> bool:
        """Whether each is there at its size. Only `get` reads one, and checks its hash."""
        with self._explaining_faults():
            sizes = {stored["path"]: stored["size"] for stored in self._store.list(job_id).collect()}
        return all(sizes.get(f"{job_id}/{artifact.sha256}") == artifact.size for artifact in artifacts)

    def delete_all(self, job_id: str) -> None:
        with self._explaining_faults():
            for stored in self._store.list(job_id).collect():
                self._store.delete(stored["path"])

    def require_room(self, size: int = 0) -> None:
        if self._folder:
            disks.require_room(self._folder, _WHAT, size)

    def probe_disk(self) -> None:
        if self._folder:
            disks.probe(self._folder, _WHAT)

    def probe(self) -> None:
        with self._explaining_faults():
            self._store.list_with_delimiter("probe")
