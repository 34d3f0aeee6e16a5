import contextlib
import functools

import pytest
from client import Daemon
from postgres import Postgres


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    """One daemon with default limits, for the tests that do not disturb it."""
    shared = Daemon(tmp_path_factory.mktemp("daemon"), "--threads", "2")
    yield shared
    shared.stop()


@pytest.fixture
def start(tmp_path):
    """Starts daemons of the test's own, with any flags and variables, on one data directory."""
    with contextlib.ExitStack() as running:

        def start_daemon(*flags, **variables):
            started = Daemon(tmp_path, *flags, **variables)
            running.callback(started.stop)
            return started

        yield start_daemon


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture
def database(postgres):
    """The URL of an empty database."""
    return postgres.create_database()


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def start_on_store(request, start):
    """Like start, but the test runs once for each kind of store."""
    if request.param == "sqlite":
        return start
    return functools.partial(start, CONVEXD_DATABASE=request.getfixturevalue("database"))
