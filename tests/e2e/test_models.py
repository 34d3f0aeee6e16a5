"""Stored problems and /models."""

import contextlib
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from client import packed
from job_client import await_end, endless, submit
from qp_check import check, random_request


def store(daemon, request):
    return daemon.post("/qp", request | {"store": True})["model_id"]


def run_sql(data_dir, script):
    data_dir.mkdir(exist_ok=True)
    with contextlib.closing(sqlite3.connect(data_dir / "convexd.sqlite3")) as database:
        database.executescript(script)


def test_changed_vectors_leave_the_stored_problem_alone(daemon):
    request = random_request(0, 10)
    stored = {"model_id": store(daemon, request)}
    for changes in [{"q": -request["q"]}, {"lb": -9, "ub": "inf"}, {"h": request["h"] + 1}, {}]:
        check(request | changes, daemon.post("/qp", stored | changes))


def test_batch_on_a_stored_problem(daemon):
    request = random_request(1, 10)
    shared, cases = {"q": -request["q"], "lb": -9}, [{}, {"q": 2 * request["q"]}]
    reply = daemon.post("/qp/batch", {"model_id": store(daemon, request), "cases": cases} | shared)
    for case, result in zip(cases, reply["results"], strict=True):
        check(request | shared | case, result)


def test_batch_points_at_a_bad_shared_vector(daemon):
    request = {"model_id": store(daemon, random_request(1, 10)), "h": [1, 2], "cases": [{}]}
    assert daemon.refusal("/qp/batch", request)["pointer"] == "/h"


@pytest.mark.parametrize(
    "extra", [{"P": 1}, {"G": 1}, {"repair": True}, {"store": True}, {"q": [1, 2]}]
)
def test_what_a_stored_problem_fixes(daemon, extra):
    stored = {"model_id": store(daemon, {"P": 1, "q": 1})}
    assert daemon.refusal("/qp", stored | extra)["pointer"] == "/" + next(iter(extra))


def test_fetch_and_delete(daemon):
    request = {"P": [[2, 0], [1, 2]], "triangle": "lower", "q": [1, 1], "lb": [0, None], "ub": 3}
    stored = {"model_id": store(daemon, request)}
    path = "/models/" + stored["model_id"]
    header = {"kind": "qp", "format_version": 1, "repair": False}
    assert daemon.get(path)["model"] == request | header | {"ub": [3, 3]}
    assert daemon.post("/qp", stored)["x"] == pytest.approx([0, -0.5])
    assert daemon.call("DELETE", path).status == 204
    assert daemon.refusal("/qp", stored, 404)["pointer"] == "/model_id"
    assert daemon.call("GET", path).status == daemon.call("DELETE", path).status == 404


def test_sparse_content_is_stored_compactly(daemon):
    model_id = store(daemon, {"P": np.eye(300), "q": np.ones(300)})
    assert daemon.get("/models/" + model_id)["bytes"] < 15_000


def test_paging_survives_deletion(start):
    daemon = start()
    newest_first = [store(daemon, {"P": 1, "q": k}) for k in range(5)][::-1]
    daemon.refusal("/qp", {"P": -1, "q": 1, "store": True})
    page = daemon.get("/models?limit=3&kind=qp")
    assert [model["id"] for model in page["models"]] == newest_first[:3]
    daemon.call("DELETE", "/models/" + newest_first[2])
    page = daemon.get("/models?limit=2&after=" + page["next"])
    assert [model["id"] for model in page["models"]] == newest_first[3:]
    assert "next" not in page
    assert daemon.get("/models?kind=svm") == {"models": []}


@pytest.mark.parametrize("query", ["limit=0", "limit=ten", "after=x", "page=2", "kind=a&kind=b"])
def test_bad_paging(daemon, query):
    reply = daemon.call("GET", "/models?" + query)
    assert (reply.status, reply.json["pointer"]) == (422, "/" + query.split("=")[0])


def test_a_model_is_on_disk_when_its_reply_arrives(start):
    request = random_request(2, 10)
    daemon = start()
    stored = {"model_id": store(daemon, request)}
    daemon.kill()
    check(request, start().post("/qp", stored))


def test_the_first_stored_format_still_opens(start, tmp_path):
    run_sql(tmp_path / "data", Path(__file__).with_name("store_version_2.sql").read_text())
    daemon = start()
    [model] = daemon.get("/models")["models"]
    assert daemon.post("/qp", {"model_id": model["id"]})["x"] == pytest.approx([2, 1, -1, -1])
    job = submit(daemon, "/qp", {"model_id": model["id"]})
    assert await_end(daemon, job)["result"]["x"] == pytest.approx([2, 1, -1, -1])


def test_a_damaged_model_is_the_stores_fault_and_can_be_deleted(start):
    daemon = start()
    model_id = store(daemon, {"P": 1, "q": 1})
    run_sql(daemon.data_dir, "UPDATE models SET document = substr(document, 1, 40)")
    assert "cannot be read" in daemon.refusal("/qp", {"model_id": model_id}, 500)["detail"]
    assert daemon.call("DELETE", "/models/" + model_id).status == 204


def test_what_a_newer_release_stored_is_refused_by_name(start):
    daemon = start("--threads", "1")
    model_id = store(daemon, {"P": 1, "q": 1})
    blocker, job = submit(daemon, *endless()), submit(daemon, "/qp", {"P": 1, "q": 1})
    run_sql(daemon.data_dir, "UPDATE models SET kind = 'novel'; UPDATE jobs SET route = '/novel'")
    daemon.call("DELETE", blocker)
    assert 'kind "novel"' in daemon.refusal("/qp", {"model_id": model_id}, 500)["detail"]
    assert "no route /novel" in await_end(daemon, job)["error"]["detail"]


def test_a_model_is_fetched_packed_on_request(daemon):
    path = "/models/" + store(daemon, {"P": 1, "q": 3})
    reply = daemon.call("GET", path, headers={"Prefer": "packed"})
    assert reply.json["model"]["q"]["base64"] == packed([3])["base64"]
