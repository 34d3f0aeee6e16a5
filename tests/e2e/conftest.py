import contextlib

import pytest
from client import Daemon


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
