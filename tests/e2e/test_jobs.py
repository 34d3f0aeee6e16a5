"""Jobs as a client sees them, on each store."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from client import ROOT, wait_for
from job_client import (
    ASYNC,
    TINY,
    await_end,
    await_running,
    endless,
    events,
    in_state,
    next_named,
    offer,
    short,
    submit,
)
from test_arrays import triplets
from test_documents import SCHEMA, assert_contains, validate
from test_models import run_sql

PACKED = {"Prefer": "packed"}
SOLVING_EXAMPLES = [
    "qp/textbook",
    "cone/correlation",
    "qp/batch/frontier",
    "svm/train/fruit",
    "metric/learn/stripes",
]


def test_every_solving_route_gives_its_usual_reply(start_on_store):
    daemon = start_on_store()
    for name in SOLVING_EXAMPLES:
        path = "/" + name.rpartition("/")[0]
        job = submit(daemon, path, (ROOT / f"api/examples/{name}.json").read_text())
        ended = await_end(daemon, job)
        assert (ended["state"], ended["route"], ended["attempts"]) == ("succeeded", path, 1)
        expected = json.loads((ROOT / f"api/examples/{name}.reply.json").read_text())
        assert_contains(ended["result"], expected)
        validate(ended, SCHEMA["paths"]["/jobs/{id}"]["get"]["responses"]["200"])
    assert [model["kind"] for model in daemon.get("/models")["models"]] == ["metric", "svm"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/qp", ""),
        ("/qp", "{"),
        ("/qp", TINY | {"colour": 1}),
        ("/qp", TINY | {"G": 1, "h": [1, 2]}),
        ("/qp", {"P": [[1, 2], [2, 1]], "q": [1, 1]}),
        ("/qp", {"model_id": "gone"}),
        ("/qp/batch", TINY | {"cases": [{}, {"q": [1, 2]}]}),
        ("/svm/train", {"X": [[1], [2]], "y": [1, 1]}),
        ("/metric/learn", {"X": [[1], [2]], "y": [1, 1]}),
    ],
)
def test_a_wrong_request_is_refused_as_it_would_be_without_a_job(daemon, path, body):
    reply = offer(daemon, path, body, "a key that stays free")
    assert reply.status in (400, 404, 422)
    assert reply.json == daemon.call("POST", path, body).json


@pytest.mark.parametrize(
    ("preference", "status"),
    [("wait=5, Respond-Async", 202), ("respond-async; x", 202), ("respond-asynchronously", 200)],
)
def test_prefer_is_a_list(daemon, preference, status):
    assert daemon.call("POST", "/qp", TINY, {"Prefer": preference}).status == status


def test_other_routes_ignore_the_preference(daemon):
    assert daemon.call("GET", "/models", headers=ASYNC).status == 200


def test_one_key_gives_one_job(start_on_store):
    daemon = start_on_store()
    with ThreadPoolExecutor(8) as pool:
        [job] = set(pool.map(lambda _: submit(daemon, "/qp", TINY, "key"), range(16)))
    assert job.removeprefix("/jobs/") in offer(daemon, "/qp", {"q": 0}, "key").json["detail"]
    assert offer(daemon, "/qp/batch", TINY, "key").status == 422
    assert offer(daemon, "/qp", TINY, "k" * 256).status == 400
    assert len(daemon.get("/jobs")["jobs"]) == 1
    assert daemon.call("DELETE", job).status == 204
    assert submit(daemon, "/qp", TINY, "key") != job


def test_a_large_request_and_result_pass_through_the_store(start_on_store):
    daemon = start_on_store()
    q = np.random.default_rng(0).standard_normal(300_000)
    ended = await_end(daemon, submit(daemon, "/qp", {"q": q, "lb": -1, "ub": 1, "store": True}))
    assert np.array_equal(ended["result"]["x"], -np.sign(q))
    assert daemon.get("/models/" + ended["result"]["model_id"])["model"]["q"] == q.tolist()


def test_jobs_that_do_not_fit_together_take_turns(start):
    daemon = start("--threads", "2", "--memory-limit", "24M")
    X = np.random.default_rng(0).standard_normal((900, 2))
    request = short(0) | {"X": X, "y": X[:, 0] * X[:, 1] > 0}
    jobs = [submit(daemon, "/svm/train", request) for _ in range(4)]
    assert {await_end(daemon, job)["state"] for job in jobs} == {"succeeded"}


def test_a_job_that_never_fits_fails_while_a_little_memory_is_held(start):
    daemon = start("--memory-limit", "8M")
    request = {"P": np.eye(100), "q": np.sqrt(np.arange(100) + 0.5), "cases": [{}] * 1500}
    with daemon.open_socket() as upload:
        upload.sendall(b'POST /qp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 50\r\n\r\n{"P"')
        reply = offer(daemon, "/qp/batch", request)
        problem = reply.json  # a quick machine finds out at once
        if reply.status == 202:
            problem = await_end(daemon, reply.headers["Location"])["error"]
        assert problem["status"] == 413


def test_paging(start_on_store):
    daemon = start_on_store()
    ids = [await_end(daemon, submit(daemon, "/qp", TINY))["id"] for _ in range(3)]
    first = daemon.get("/jobs?limit=2")
    second = daemon.get("/jobs?state=succeeded&after=" + first["next"])
    assert [job["id"] for job in first["jobs"] + second["jobs"]] == ids[::-1]
    assert "next" not in second
    assert in_state(daemon, "failed") == []
    assert daemon.call("GET", "/jobs?state=done").json["pointer"] == "/state"


def test_unknown_job(daemon):
    for method, tail in [("GET", ""), ("DELETE", ""), ("GET", "/events"), ("POST", "/cancel")]:
        assert daemon.call(method, "/jobs/nothing" + tail).status == 404


def test_cancelling_and_deleting_free_the_core(start_on_store):
    daemon = start_on_store("--threads", "1", "--job-queue", "3")
    cancelled = submit(daemon, *endless())
    await_running(daemon, cancelled)
    deleted, unstarted = submit(daemon, *endless()), submit(daemon, "/qp", TINY)
    last = submit(daemon, "/qp", TINY, "last")
    assert "--job-queue" in offer(daemon, "/qp", TINY).json["detail"]
    assert submit(daemon, "/qp", TINY, "last") == last
    assert daemon.post("/qp", TINY)["x"] == [2]
    for job in (unstarted, cancelled):
        assert daemon.post(job + "/cancel", None)["state"] == "cancelled"
    await_running(daemon, deleted)
    assert daemon.call("DELETE", deleted).status == 204
    result = await_end(daemon, last)["result"]
    assert daemon.post(last + "/cancel", None)["state"] == "succeeded"
    assert daemon.get(last)["result"] == result
    assert daemon.get(unstarted)["attempts"] == 0
    assert not {"result", "error"} & daemon.get(cancelled).keys()


def test_events(start_on_store, request):
    daemon = start_on_store("--threads", "1")
    running, waiting = submit(daemon, *endless()), submit(daemon, "/svm/train", short(0))
    busy, quiet = events(daemon, running), events(daemon, waiting)
    assert next(quiet)[1]["state"] == "queued"
    assert next_named(busy, "progress")["iteration"] < next_named(busy, "progress")["iteration"]
    if not request.node.get_closest_marker(
        "postgres"
    ):  # it takes 5 s, and no store has a part in it
        assert next(quiet) == (None, "heartbeat")
    daemon.call("DELETE", running)
    assert list(busy)[-1][0] == "deleted"
    *earlier, (name, final) = quiet
    assert (name, final["state"]) == ("state", "succeeded")
    assert ("progress", final["progress"]) in earlier
    assert final["progress"].keys() == {"iteration", "objective", "gap"}


def test_streams_are_bounded_and_freed_when_their_clients_leave(start):
    daemon = start("--threads", "1")
    job = submit(daemon, *endless())
    sockets = [daemon.open_socket() for _ in range(512)]
    for socket in sockets:
        socket.sendall(f"GET {job}/events HTTP/1.0\r\n\r\n".encode())
        assert b" 200 " in socket.recv(100)
    assert daemon.call("HEAD", job + "/events").status == 429
    for socket in sockets:
        socket.close()
    wait_for(lambda: daemon.call("HEAD", job + "/events").status == 200)


def test_a_clean_stop_ends_streams_and_hands_jobs_back(start_on_store):
    daemon = start_on_store("--threads", "2")
    jobs = [submit(daemon, *endless()) for _ in range(2)]
    for job in jobs:
        await_running(daemon, job)
    stream = events(daemon, jobs[0])
    next(stream)
    daemon.stop()
    assert all("finished" not in data for _, data in stream)
    daemon = start_on_store("--threads", "2")
    for job in jobs:  # side by side, so neither is under suspicion
        await_running(daemon, job, attempts=2)


def test_expiry_spares_models_and_unfinished_jobs(start_on_store):
    daemon = start_on_store("--threads", "2", "--job-retention", "1")
    unfinished = submit(daemon, *endless())
    job = submit(daemon, "/qp", TINY | {"store": True})
    wait_for(lambda: daemon.call("GET", job).status == 404)
    assert daemon.get(unfinished)["state"] == "running"
    assert len(daemon.get("/models")["models"]) == 1


def test_a_full_quota_is_an_error_and_drops_nothing(start_on_store):
    daemon = start_on_store("--model-quota", "1K")
    kept = daemon.post("/qp", TINY | {"store": True})["model_id"]
    assert "--model-quota" in daemon.refusal("/svm/train", short(0), 507)["detail"]
    ended = await_end(daemon, submit(daemon, "/svm/train", short(0)))
    assert (ended["state"], ended["error"]["status"], "result" in ended) == ("failed", 507, False)
    assert [model["id"] for model in daemon.get("/models")["models"]] == [kept]


def test_a_job_whose_model_went_meanwhile_fails_with_the_reason(start_on_store):
    daemon = start_on_store("--threads", "1")
    stored = {"model_id": daemon.post("/qp", TINY | {"store": True})["model_id"]}
    blocker, job = submit(daemon, *endless()), submit(daemon, "/qp", stored, "key")
    daemon.call("DELETE", "/models/" + stored["model_id"])
    daemon.call("DELETE", blocker)
    assert await_end(daemon, job)["error"]["pointer"] == "/model_id"
    assert submit(daemon, "/qp", stored, "key") == job


def test_the_events_of_an_ended_job_are_its_state(daemon):
    ended = await_end(daemon, submit(daemon, "/svm/train", short(0)))
    assert ended.pop("result")["iterations"] > 0
    assert list(events(daemon, "/jobs/" + ended["id"])) == [("state", ended)]


def fetch_packed(daemon, path, body):
    job = submit(daemon, path, body)
    await_end(daemon, job)
    return daemon.call("GET", job, headers=PACKED).json


@pytest.mark.parametrize(
    ("path", "body"),
    [
        *(
            ("/" + name.rpartition("/")[0], (ROOT / f"api/examples/{name}.json").read_text())
            for name in (*SOLVING_EXAMPLES, "qp/infeasible", "svm/train/sizes")
        ),
        ("/svm/train", {"X": triplets(np.eye(40)), "y": ['é"\n' * 99, "b" * 200] * 20}),
    ],
    ids=lambda value: value if str(value).startswith("/") else "",
)
def test_a_result_is_packed_as_a_reply_would_be(start, path, body):
    daemon = start("--threads", "1")
    result = fetch_packed(daemon, path, body)["result"]
    reply = daemon.call("POST", path, body, PACKED).json
    varying = {"timing": None, "model_id": None}
    assert "base64" in str(reply)
    assert result | varying == reply | varying


def test_a_null_is_packed_as_nan(daemon):
    slack = fetch_packed(daemon, "/qp", TINY | {"G": [[1], [1]], "h": [None, 3]})["result"]["s"]
    np.testing.assert_allclose(np.frombuffer(base64.b64decode(slack["base64"])), [np.nan, 1])


def test_packing_keeps_what_is_no_vector_or_matrix(start):
    daemon = start()
    job = submit(daemon, "/svm/train", {"X": [[0], [1]], "y": [3, 4]})
    await_end(daemon, job)
    novel = {"rows": [[1, 2.5], [3, None]], "others": [True, None, "é", {"x": [1]}]}
    change = f"json_set(document, '$.novel', json('{json.dumps(novel)}'))"  # as by a newer replica
    run_sql(daemon.data_dir, f"UPDATE job_documents SET document = {change}")
    result = daemon.call("GET", job, headers=PACKED).json["result"]
    assert (result["model"]["classes"], result["novel"]) == ([3, 4], novel)
