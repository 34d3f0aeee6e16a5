"""How the console's files are served. test_console.py looks at them in a browser."""

import base64
import hashlib
import re

import pytest
from client import ROOT

SOURCE = ROOT / "src/server/console"
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def test_every_file_is_served_as_it_is_and_without_a_key(start, tmp_path):
    (tmp_path / "keys").write_text("ann:0123456789abcdef\n")
    daemon = start("--api-keys-file", tmp_path / "keys")
    files = [file for file in SOURCE.rglob("*") if file.suffix in TYPES and file.name != "boot.js"]
    assert files
    for file in files:
        reply = daemon.call("GET", f"/console/{file.relative_to(SOURCE)}")
        assert reply.text == file.read_text(), "build again"
        assert reply.headers.get_content_type() == TYPES[file.suffix]
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
    assert daemon.call("GET", "/?from=bookmark").headers.get_content_type() == "text/html"


def test_policy_admits_the_one_inline_script_and_nothing_from_outside(daemon):
    reply = daemon.call("GET", "/")
    [script] = re.findall(r"<script.*?>(.*?)</script>", reply.text, re.DOTALL)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = dict(
        rule.split(" ", 1) for rule in reply.headers["Content-Security-Policy"].split("; ")
    )
    assert policy.pop("script-src") == f"'self' 'sha256-{digest}'"
    assert policy.pop("require-trusted-types-for") == "'script'"
    assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'"}


@pytest.mark.parametrize(
    ("held", "status"), [("{}", 304), ('"other", W/{}', 304), ("*", 304), ('"other"', 200)]
)
def test_unchanged_file_is_not_sent_again(daemon, held, status):
    etag = daemon.call("HEAD", "/").headers["ETag"]
    assert etag != daemon.call("HEAD", "/console/main.js").headers["ETag"]
    connection = daemon.connect()
    for _ in range(2):  # a stray body would spoil the second reply
        connection.request("GET", "/", headers={"If-None-Match": held.format(etag)})
        reply = connection.getresponse()
        assert (reply.status, bool(reply.read())) == (status, status == 200)
        assert (reply.headers["ETag"], reply.headers["Cache-Control"]) == (etag, "no-cache")
    connection.close()


def test_plotting_library_comes_with_its_licence(daemon):
    assert "MIT License" in daemon.call("GET", "/console/plot/chart.min.js").text[:200]
    licence = daemon.call("GET", "/console/plot/chart-licence.txt")
    assert "Permission is hereby granted" in licence.text


def test_other_paths_and_methods_are_refused(daemon):
    for path in ("/console/", "/console/types.d.ts", "/console/../console/main.js"):
        assert daemon.call("GET", path).status == 404
    reply = daemon.call("POST", "/", {})
    assert (reply.status, reply.headers["Allow"]) == (405, "GET")
