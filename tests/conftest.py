import os
import shutil
import signal
from contextlib import ExitStack

import pytest

from support.backends import PROGRAMS, Backends
from support.deployment import CHECKOUT, Deployment
from support.gate import Gate


def pytest_configure():
    # A shell's background job ignores SIGINT, and so would every program that the tests stop with it.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def need():
    """Skips a test whose programs are missing. In CI, where `make test` has installed them, it fails."""

    def check(*programs):
        if missing := [name for name in programs if not shutil.which(name)]:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {', '.join(missing)}")

    return check


@pytest.fixture(scope="session")
def conformance():
    folder = CHECKOUT.parent / "shared/conformance/programs"
    if not folder.is_dir():
        pytest.skip("../shared/conformance is not there")
    return folder


@pytest.fixture(scope="session")
def backends(need):
    need(*PROGRAMS)
    servers = Backends()
    yield servers
    servers.remove()


@pytest.fixture(scope="module", params=["embedded", "scaled-out"])
def parts(request):
    """The `backends` of a deployment: a test that uses this runs once on each kind."""
    return request.getfixturevalue("backends") if request.param == "scaled-out" else None


def _deployer(tmp_path_factory):
    with ExitStack() as cleanup:

        def deploy(*arguments, **options):
            deployment = Deployment(tmp_path_factory.mktemp("owlery"), *arguments, **options)
            cleanup.callback(lambda: print(*(process.log for process in deployment.processes)))
            cleanup.callback(deployment.stop)
            return deployment

        yield deploy


deploy = pytest.fixture(_deployer, name="deploy")
deploy_for_module = pytest.fixture(_deployer, name="deploy_for_module", scope="module")
deploy_for_session = pytest.fixture(_deployer, name="deploy_for_session", scope="session")


@pytest.fixture(scope="session")
def _servers():
    return {}


@pytest.fixture(scope="module")
def server(parts, deploy_for_session, _servers):
    """A running service that asks for tokens. Tests share it, each as an owner of its own."""
    if parts not in _servers:
        _servers[parts] = deploy_for_session(parts, access="token").start()
    return _servers[parts]


@pytest.fixture
def client(server):
    with server.new_owner() as client:
        yield client


@pytest.fixture(scope="session")
def local_server(deploy_for_session):
    """`owlery serve` as it comes: embedded, on loopback, with no tokens."""
    return deploy_for_session().start()


@pytest.fixture(scope="module")
def _gate(tmp_path_factory):
    return Gate(tmp_path_factory.mktemp("gate"))


@pytest.fixture
def gate(_gate):
    yield _gate
    _gate.open()
