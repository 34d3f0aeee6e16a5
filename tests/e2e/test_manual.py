"""Every shell command in the manual is run against a real daemon, or is listed here."""

import contextlib
import json
import re
import shutil

import pytest
from client import ROOT
from manual import BLOCK, Terminal, commands_of
from postgres import PASSWORD
from test_documents import assert_contains

NOT_RUN_HERE = {
    r"\bdocker (build|run|compose) ": "needs a Docker engine",
    r"^kubectl ": "needs a cluster",
    r"^sudo (apt-get install|systemctl enable) ": "needs root and systemd",
    r"^\./dev (run|test|package)\b": "rebuilds the daemon under test",
    r"^pip install \./api/python": "needs an index; test_package_wheel.py installs without one",
    r"^cc api/c/example\.c ": "test_install.py runs it",
}

OPERATIONS = "docs/operations.md"
PAGES = sorted(
    str(page.relative_to(ROOT))
    for pattern in ("README.md", "docs/*.md", "api/**/README.md", "deploy/README.md")
    for page in ROOT.glob(pattern)
    if BLOCK.search(page.read_text())
)


@pytest.fixture
def terminal(tmp_path):
    with contextlib.ExitStack() as stops:
        yield Terminal(tmp_path, stops)


def follow(terminal, page):
    for command in commands_of(page):
        if any(re.search(pattern, command.text) for pattern in NOT_RUN_HERE):
            continue
        printed = terminal.run(command.text)
        if status := re.search(r"  # (\d{3})\b", command.text):
            assert printed.startswith(f"HTTP/1.1 {status[1]}")
        if command.shown:
            assert_contains(json.loads(printed), command.shown, rounding=5e-5)
        elif printed.startswith("{"):
            assert json.loads(printed).get("status", "optimal") in ("optimal", "ok")


@pytest.mark.clients
@pytest.mark.parametrize("page", [page for page in PAGES if page != OPERATIONS])
def test_commands_work_as_shown(terminal, page):
    follow(terminal, page)


@pytest.mark.clients
@pytest.mark.postgres
@pytest.mark.skipif(not shutil.which("sqlite3"), reason="needs Debian's sqlite3")
def test_database_is_made_backed_up_and_restored(terminal, postgres, database, start):
    """The server's owner is called convexd already, so the page's role gets another name."""
    terminal.variables = {
        "PGHOST": str(postgres.folder),
        "PGUSER": "convexd",
        "PGPASSWORD": PASSWORD,
    }
    terminal.typed_input = "PASSWORD\n" * 2
    terminal.replacements |= {
        "sudo -u postgres ": "",
        "--pwprompt convexd": "--pwprompt reader",
        "--owner convexd": "--owner reader",
        "//convexd:PASSWORD": "//reader:PASSWORD",
        "db.example/convexd?sslmode=verify-full": f"/convexd?host={postgres.folder}",
    }
    follow(terminal, OPERATIONS)
    stored = [d.post("/qp", {"P": 1, "q": -2, "store": True})["model_id"] for d in terminal.daemons]
    for command in commands_of(OPERATIONS):
        if "backup" in command.text:
            terminal.run(command.text)

    (terminal.folder / "data").mkdir()
    shutil.copy(terminal.folder / "backup.sqlite3", terminal.folder / "data/convexd.sqlite3")
    [restore] = re.findall("`(pg_restore .*?)`", (ROOT / OPERATIONS).read_text())
    terminal.run(f"NEW_URL='{database}'; {restore}")
    for daemon, model_id in zip((start(), start("--database", database)), stored, strict=True):
        assert daemon.post("/qp", {"model_id": model_id})["x"] == [2]


def test_every_exception_is_needed_and_every_reply_is_found():
    commands = {page: commands_of(page) for page in PAGES}
    texts = [command.text for found in commands.values() for command in found]
    for pattern in NOT_RUN_HERE:
        assert any(re.search(pattern, text) for text in texts), pattern
    for page in ("README.md", "docs/cone.md", "docs/jobs.md", "docs/svm.md", "docs/tables.md"):
        assert commands[page][-1].shown, page
