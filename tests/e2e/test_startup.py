"""The command line, and the reasons for which the daemon will not start."""

import re
import socket
import subprocess

import pytest
from client import BINARY, PATIENCE, ROOT, environment


@pytest.fixture
def run(tmp_path):
    def run_to_exit(*flags):
        options = {"capture_output": True, "text": True, "timeout": PATIENCE}
        return subprocess.run([BINARY, *flags], cwd=tmp_path, env=environment(), **options)

    return run_to_exit


def test_version_is_that_of_the_schema(run, daemon):
    assert run("--version").stdout == f"convexd {daemon.get('/openapi.json')['info']['version']}\n"


def test_every_flag_is_in_the_manual(run):
    flags = re.findall(r"^  (--[a-z-]+)", run("--help").stdout, re.MULTILINE)
    manual = re.findall(r"^\| `(--[a-z-]+)`", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    assert "--port" in flags
    assert flags == manual


def test_unknown_flag_is_refused_on_one_line(run):
    result = run("--data\nbase", "x")
    assert result.returncode == 2
    assert result.stderr == "convexd: Unknown flag --data?base. --help lists the flags.\n"


def test_variable_sets_a_flag(start):
    start(CONVEXD_MAX_BODY="1K").refusal("/qp", " " * 1025, 413)


def test_open_address_needs_no_auth(run):
    result = run("--host", "0.0.0.0", "--port", "0")
    assert result.returncode == 1
    assert "--no-auth" in result.stderr


def test_port_in_use(run, daemon):
    result = run("--port", str(daemon.port))
    assert result.returncode == 1
    assert "Cannot listen" in result.stderr


def test_data_directory_that_is_a_file(run, tmp_path):
    (tmp_path / "file").touch()
    result = run("--port", "0", "--data-dir", "file")
    assert result.returncode == 1
    assert "--data-dir file" in result.stderr


def test_loopback_in_either_family_needs_no_keys(run):
    """The port is taken, so that the daemon exits after it has judged the address."""
    try:
        taken = socket.create_server(("::1", 0), family=socket.AF_INET6)
    except OSError:
        pytest.skip("no IPv6")
    with taken:
        result = run("--host", "::1", "--port", str(taken.getsockname()[1]))
    assert "Cannot listen on [::1]" in result.stderr
