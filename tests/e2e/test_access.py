"""Keys, owners, web pages of other sites, and gateways."""

import copy
import signal
from pathlib import Path

import pytest
from client import wait_for
from job_client import ASYNC, TINY, await_end, await_running, endless, events, short, submit
from test_documents import SCHEMA
from test_job_crashes import refusal_to_start
from test_models import run_sql

APP = "https://app.example"


def key_of(name):
    return f"sesame-for-{name}-only"


def write_keys(file, *names):
    file.write_text("# who may call\n\n" + "".join(f" {n} : {key_of(n)}\r\n" for n in names))
    return file


def called_by(name, daemon):
    """The same daemon, called with a name's key."""
    caller = copy.copy(daemon)
    caller.headers = {"Authorization": "Bearer " + key_of(name)}
    return caller


def reload_keys(daemon, expected):
    before = daemon.log.read_text().count(expected)
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: daemon.log.read_text().count(expected) > before)


@pytest.fixture
def keys(tmp_path):
    return write_keys(tmp_path / "keys", "ann", "bob", "anonymous")


def test_every_route_needs_a_key_unless_the_schema_says_not(start, keys):
    daemon = start("--api-keys-file", keys, "--no-auth")
    open_paths = set()
    for path, operations in SCHEMA["paths"].items():
        for method, operation in operations.items():
            reply = daemon.call(method.upper(), path.format(id="x"))
            if operation.get("security") == []:
                assert reply.status == 200
                open_paths.add(path)
            else:
                assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert open_paths == {"/healthz", "/readyz", "/openapi.json"}


def test_only_the_whole_key_passes_and_none_is_logged(start, keys):
    daemon, key = start("--api-keys-file", keys), key_of("ann")
    wrong = ["Bearer", key, f"Basic {key}", f"Bearer {key}x", f"Bearer {key[:-1]}", "Bearer ann"]
    for header in wrong:
        reply = daemon.call("POST", "/qp", TINY, {"Authorization": header})
        assert reply.status == 401
        assert "sesame" not in reply.json["detail"]
    assert daemon.call("POST", "/qp", TINY, {"Authorization": f"bearer  {key} "}).status == 200
    daemon.call("GET", f"/models?key={key}")
    daemon.stop()
    assert "sesame" not in daemon.log.read_text()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# nobody\n", "holds no key"),
        ("a:b\nsesame\n", "Line 2"),
        ("open sesame:key", "bad name"),
        (":sesame", "bad name"),
        ("ann:open sesame", "bad key"),
        ("ann:", "bad key"),
        ("ann:sesame\0", "UTF-16"),
        ("a\0n\0n\0:\0", "UTF-16"),
        ("ann:sesame\nbob:sesame", "repeats"),
    ],
)
def test_a_bad_keys_file_is_refused_without_being_quoted(tmp_path, text, complaint):
    (tmp_path / "keys").write_text(text)
    refusal = refusal_to_start("--api-keys-file", tmp_path / "keys")
    assert complaint in refusal
    assert "sesame" not in refusal


def test_a_keys_file_may_have_a_byte_order_mark(start, keys):
    keys.write_text(f"ann:{key_of('ann')}", encoding="utf-8-sig")
    called_by("ann", start("--api-keys-file", keys)).get("/jobs")


def test_an_unreadable_keys_file(tmp_path):
    for path in (tmp_path, tmp_path / "missing"):
        assert "Cannot read --api-keys-file" in refusal_to_start("--api-keys-file", path)


def test_sighup_replaces_the_keys_and_ends_revoked_streams(start, keys):
    daemon = start("--api-keys-file", keys, "--threads", "1")
    ann, bob, eve = (called_by(name, daemon) for name in ("ann", "bob", "eve"))
    stream = events(ann, submit(ann, *endless()))
    next(stream)
    keys.write_text("broken")
    reload_keys(daemon, "old keys still hold")
    ann.get("/jobs")
    write_keys(keys, "bob", "eve")
    reload_keys(daemon, "keys again")
    assert [each.call("GET", "/jobs").status for each in (ann, bob, eve)] == [401, 200, 200]
    assert all("finished" not in data for _, data in stream)
    write_keys(keys)
    reload_keys(daemon, "keys again")
    assert bob.call("GET", "/jobs").status == 401


def test_sighup_without_keys_does_no_harm(daemon):
    reload_keys(daemon, "no --api-keys-file")
    daemon.get("/readyz")


def test_a_model_is_its_owners_alone_even_when_cached(start_on_store, keys):
    daemon = start_on_store("--api-keys-file", keys)
    ann, bob = called_by("ann", daemon), called_by("bob", daemon)
    trained = await_end(ann, submit(ann, "/svm/train", short(0)))["result"]["model_id"]
    stored = ann.post("/qp", TINY | {"store": True})["model_id"]
    uses = {"/qp": {"model_id": stored}, "/svm/predict": {"model_id": trained, "X": [[1, 1]]}}
    for path, request in uses.items():
        uncached = bob.refusal(path, request, 404)
        ann.post(path, request)
        assert bob.refusal(path, request, 404) == uncached
        for method in ("GET", "DELETE"):
            assert bob.call(method, "/models/" + request["model_id"]).status == 404
    assert bob.call("POST", "/qp", uses["/qp"], ASYNC).status == 404
    assert [len(each.get("/models")["models"]) for each in (ann, bob)] == [2, 0]


def test_a_job_and_its_idempotency_key_are_its_owners_alone(start_on_store, keys):
    daemon = start_on_store("--api-keys-file", keys, "--threads", "2")
    ann, bob = called_by("ann", daemon), called_by("bob", daemon)
    job = submit(ann, *endless(), "monday")
    await_running(ann, job)
    for method, tail in [("GET", ""), ("DELETE", ""), ("GET", "/events"), ("POST", "/cancel")]:
        assert bob.call(method, job + tail).status == 404
    own = await_end(bob, submit(bob, "/qp", TINY, "monday"))
    assert [each["id"] for each in bob.get("/jobs")["jobs"]] == [own["id"]]
    assert (ann.get(job)["state"], ann.get(job)["attempts"]) == ("running", 1)


def test_what_was_stored_without_keys_belongs_to_anonymous(start, tmp_path, keys):
    run_sql(tmp_path / "data", Path(__file__).with_name("store_version_8.sql").read_text())
    daemon = start("--api-keys-file", keys)
    ann, heir = called_by("ann", daemon), called_by("anonymous", daemon)
    assert (ann.get("/models"), ann.get("/jobs")) == ({"models": []}, {"jobs": []})
    ended = [await_end(heir, "/jobs/" + job["id"]) for job in heir.get("/jobs")["jobs"]]
    assert [job["result"]["x"] for job in ended] == [[4], [3], [2]]
    assert heir.post("/qp", {"model_id": ended[2]["result"]["model_id"]})["x"] == [2]


def test_the_first_store_with_owners_still_opens(start, tmp_path, keys):
    run_sql(tmp_path / "data", Path(__file__).with_name("store_version_13.sql").read_text())
    daemon = start("--api-keys-file", keys)
    ann, heir = called_by("ann", daemon), called_by("anonymous", daemon)
    job = ann.get(submit(ann, "/qp", '{"P":1,"q":-2,"store":true}', "first"))
    [model] = ann.get("/models")["models"]
    assert job["result"]["model_id"] == model["id"]
    assert ann.post("/qp", {"model_id": model["id"]})["x"] == [2]
    assert (heir.get("/models"), heir.get("/jobs")) == ({"models": []}, {"jobs": []})


def test_cors(start, keys):
    daemon = start("--api-keys-file", keys, "--cors-origin", APP, "--cors-origin", "http://b:1")
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, prefer",
    }
    preflight = daemon.call("OPTIONS", "/qp", headers=asking | {"Origin": APP})
    assert preflight.status == 204
    assert preflight.headers["Access-Control-Allow-Headers"] == "authorization, prefer"
    assert "DELETE" in preflight.headers["Access-Control-Allow-Methods"]
    ann = called_by("ann", daemon)
    accepted = ann.call("POST", "/qp", TINY, ASYNC | {"Origin": APP})
    stream = ann.call("HEAD", accepted.headers["Location"] + "/events", headers={"Origin": APP})
    for reply in (preflight, accepted, stream, daemon.call("POST", "/qp", TINY, {"Origin": APP})):
        assert reply.headers["Access-Control-Allow-Origin"] == APP
        assert reply.headers["Vary"] == "Origin"
        assert "Location" in reply.headers["Access-Control-Expose-Headers"]
    for other in (APP + ".example", APP + ":1", "http://app.example", "null"):
        refused = daemon.call("OPTIONS", "/qp", headers=asking | {"Origin": other})
        assert (refused.status, refused.headers["Access-Control-Allow-Origin"]) == (403, None)


def test_an_origin_may_be_listed_with_its_default_port(start):
    daemon = start("--cors-origin", f"{APP}:443,http://b:80,http://c:443")
    for origin, status in [(APP, 200), ("http://b", 200), ("https://b", 403), ("http://c", 403)]:
        assert daemon.call("GET", "/healthz", headers={"Origin": origin}).status == status


@pytest.mark.parametrize(
    ("flag", "value"),
    [("--cors-origin", APP + "/"), ("--cors-origin", "app.example"), ("--allowed-host", APP)],
)
def test_an_entry_that_could_never_match_is_refused(flag, value):
    assert f"{flag} must be" in refusal_to_start(flag, value)


def test_behind_a_gateway(start):
    daemon = start("--allowed-host", "api.example,upstream")
    own = {"Origin": "https://api.example"}
    for headers, status in [
        (own | {"Host": "api.example"}, 200),
        (own | {"Host": "API.example:443"}, 200),
        (own | {"Host": "api.example:8443"}, 403),
        (own | {"Host": "upstream"}, 403),
        (own | {"Host": "upstream", "X-Forwarded-Host": "api.example, inner"}, 200),
        (own | {"Host": "upstream", "Sec-Fetch-Site": "same-origin"}, 200),
        (own | {"Host": "upstream", "Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "rebound.example", "X-Forwarded-Host": "api.example"}, 403),
    ]:
        assert daemon.call("POST", "/qp", TINY, headers).status == status, headers


def test_keys_make_any_host_safe(start, keys):
    ann = called_by("ann", start("--api-keys-file", keys))
    assert ann.call("POST", "/qp", TINY, {"Host": "api.example"}).status == 200


@pytest.mark.parametrize(
    ("prefix", "kept"),
    [
        ("/solver/v1", "/solver/v1"),
        ("/solver/", "/solver"),
        ("/", ""),
        ("//other.example", ""),
        ("https://other.example", ""),
        ("/\\other.example", ""),
        ("/a b", ""),
    ],
)
def test_location_follows_the_gateways_prefix(daemon, prefix, kept):
    reply = daemon.call("POST", "/qp", TINY, ASYNC | {"X-Forwarded-Prefix": prefix})
    assert reply.headers["Location"] == f"{kept}/jobs/{reply.json['id']}"
