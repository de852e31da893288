"""`owlery doctor`."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import make_url

from owlery.verus import RELEASE, require_release
from owlery_core import queues, sandbox, toolchain
from owlery_core.errors import Invalid, StoreFault, Unavailable
from owlery_core.settings import Settings
from owlery_core.store.artifacts import ArtifactStore
from owlery_core.store.database import Database
from owlery_workers import cargo


def _program(path: Path) -> str:
    return f"{toolchain.output_of(path, '--version').splitlines()[0]} ({path})"


def _linker(_: Settings) -> str:
    if found := shutil.which("cc", path="/usr/bin:/bin"):
        return found
    raise Unavailable("Rust needs a C compiler to link with. Install the package `gcc`, or Xcode's command line tools.")


def _sandbox(settings: Settings) -> str:
    if not sandbox.SUPPORTED:
        return "none on this system, so the service keeps to loopback"
    with tempfile.TemporaryDirectory() as folder:
        sandbox.probe(Path(folder), settings)
    return toolchain.output_of("bwrap", "--version")


def _ide(settings: Settings) -> str:
    if not (settings.frontend_dir / "index.html").is_file():
        raise Unavailable("It is not built. Run `make setup`, which needs Node.js.")
    return str(settings.frontend_dir)


def _database(settings: Settings) -> str:
    if settings.database_url:
        Database(settings.database).read().close()
    return make_url(settings.database).render_as_string(hide_password=True)


def _queue(settings: Settings) -> str:
    if not settings.broker_url:
        return "embedded"
    with queues.celery_app(settings).connection() as connection:
        return str(connection.ensure_connection(max_retries=0).as_uri())


def _artifacts(settings: Settings) -> str:
    if settings.artifacts_url:
        ArtifactStore(settings).probe()
    return settings.artifacts_url or str(settings.data_dir / "artifacts")


def _prebuilt(settings: Settings) -> str:
    if not cargo.is_prepared(settings):
        raise Unavailable("The first build will download and compile them. To do it now: `owlery toolchain prepare`.")
    return str(settings.cache_dir / "cargo")


class _Unusable(Exception):
    """An optional part that is there, and stops jobs."""


def _verus(_: Settings) -> str:
    try:
        if verus := toolchain.verus():
            require_release(verus)
            return f"{RELEASE} ({verus})"
    except (Invalid, Unavailable) as error:
        raise _Unusable(f"{error} Run `owlery toolchain install verus`, or name that release in OWL_VERUS.") from error
    raise Unavailable("The built-in validator verifies alone. For Verus too: `owlery toolchain install verus`.")


_NEEDED: dict[str, Callable[[Settings], str]] = {
    "owl": lambda _: _program(toolchain.owl()),
    "Z3": lambda _: _program(toolchain.z3()),
    "Rust": lambda _: _program(toolchain.rust().cargo),
    "linker": _linker,
    "sandbox": _sandbox,
    "IDE": _ide,
    "database": _database,
    "queue": _queue,
    "artifacts": _artifacts,
}
_OPTIONAL: dict[str, Callable[[Settings], str]] = {"dependencies": _prebuilt, "Verus": _verus}


def examine(settings: Settings) -> bool:
    """Whether all that is needed is there."""
    healthy = True
    for name, probe in (_NEEDED | _OPTIONAL).items():
        try:
            state, finding = "ok", probe(settings)
        except _Unusable as error:
            state, finding, healthy = "wrong", str(error), False
        except StoreFault as fault:
            state, finding, healthy = "missing", fault.for_operators, False
        except Exception as error:
            state, finding = "missing" if name in _NEEDED else "optional", str(error).splitlines()[0]
            healthy &= name not in _NEEDED
        print(f"{state:<9}{name:<14}{finding}")
    return healthy
