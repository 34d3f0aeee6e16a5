"""Bodies, connections, time limits, the queue, cancellation and fairness."""

import contextlib
import gzip
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from client import BINARY, Reply, encode, packed, wait_for
from job_client import ASYNC, await_end, await_running, endless, offer, submit
from qp_check import check, random_request
from test_access import called_by, write_keys

TINY = encode({"P": 1, "q": -2})
GZIP = {"Content-Encoding": "gzip"}
ONE_PLACE = ("--threads", "1", "--queue", "0")


def padded(size):
    return TINY.ljust(size)


def status_of(daemon, body=TINY):
    return daemon.call("POST", "/qp", body).status


def test_body_limit_is_readable_by_a_client_that_sends_it_all(start):
    daemon = start("--max-body", "8M")
    assert status_of(daemon, padded(8 << 20)) == 200
    assert "--max-body" in daemon.refusal("/qp", padded((8 << 20) + 1), 413)["detail"]
    assert status_of(daemon, padded(16 << 20)) == 413
    assert status_of(daemon, iter([padded(5 << 20)] * 2)) == 413


def test_gzip_counts_by_its_inflated_size(start):
    daemon = start("--max-body", "1M")
    halves = gzip.compress(TINY[:5]) + gzip.compress(TINY[5:])
    for body, status in [
        (gzip.compress(padded(1 << 20)), 200),
        (halves, 200),
        (gzip.compress(padded((1 << 20) + 1)), 413),
        (gzip.compress(padded(1 << 20)) * 500, 413),
        (halves[:-1], 400),
        (halves + b"more", 400),
        (halves[:-8] + bytes(8), 400),
        (b"", 400),
    ]:
        assert daemon.call("POST", "/qp", body, GZIP).status == status


def test_a_job_is_the_same_plain_or_in_gzip(daemon):
    headers = ASYNC | GZIP | {"Idempotency-Key": "zipped"}
    job = daemon.call("POST", "/qp", gzip.compress(TINY), headers).headers["Location"]
    assert submit(daemon, "/qp", TINY, "zipped") == job
    assert await_end(daemon, job)["result"]["x"] == [2]


def test_an_upload_that_trickles_is_cut_off(start):
    daemon = start("--transfer-timeout", "1")
    with daemon.open_socket() as upload:
        upload.sendall(b"POST /qp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999\r\n\r\n")
        with pytest.raises(ConnectionError):
            wait_for(lambda: upload.sendall(b" "))
    assert daemon.records(path="/qp", status=408)


def test_a_connection_past_the_limit_serves_one_probe_or_refusal(start):
    daemon = start("--max-connections", "1")
    with daemon.open_socket() as busy:
        busy.sendall(b"POST /qp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        for path, status in [("/healthz", 200), ("/readyz", 200), ("/jobs", 429)]:
            reply = daemon.call("GET", path)
            assert (reply.status, reply.headers["Connection"]) == (status, "close")
    wait_for(lambda: status_of(daemon) == 200)


def test_idle_connections_make_room_at_the_limit(start):
    daemon = start("--max-connections", "3", "--threads", "1")
    busy = daemon.connect()
    busy.request("POST", "/qp", TINY[:5], {"Content-Length": len(TINY)})
    with daemon.open_socket() as silent, daemon.open_socket() as unfinished:
        unfinished.sendall(b"GET /healthz HTTP/1.1\r\n")
        assert silent.recv(1) == b""
    busy.send(TINY[5:])
    assert Reply.read(busy.getresponse()).status == 200
    busy.close()


@pytest.mark.parametrize(
    ("flag", "options"), [("--time-limit", {}), ("--max-time-limit", {"time_limit": 1e9})]
)
def test_default_and_greatest_time_limit(start, flag, options):
    daemon = start(flag, "1", "--threads", "1")
    X = np.random.default_rng(0).standard_normal((20_000, 30))
    reply = daemon.post("/metric/learn", {"X": packed(X), "y": X[:, 0] > 0, "options": options})
    assert reply["status"] == "time_limit"
    assert ("--max-time-limit" in str(reply["warnings"])) == bool(options)
    assert daemon.post("/qp", {"P": 1, "q": -2, "options": {"time_limit": 1e9}})["warnings"] == []


def test_a_stored_problem_whose_analysis_was_left_out_is_not_kept(start):
    daemon, request = start(), random_request(0, 10)
    stored = {"model_id": daemon.post("/qp", request | {"store": True})["model_id"]}
    assert offer(daemon, "/qp", stored | {"q": [1, 2]}).json["pointer"] == "/q"
    assert daemon.metrics()["convexd_model_cache_bytes"] == 0
    check(request, await_end(daemon, submit(daemon, "/qp", stored))["result"])


def test_full_queue_and_a_client_that_hangs_up(start):
    daemon = start(*ONE_PLACE)
    connection = daemon.send(*endless())
    daemon.await_metric('queue_running{lane="solve"}', 1)
    refused = daemon.call("POST", "/qp", TINY)
    assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
    assert daemon.get("/healthz") == {"status": "ok"}
    assert daemon.get("/models") == {"models": []}
    connection.close()
    wait_for(lambda: status_of(daemon) == 200)


def test_a_queued_request_leaves_with_its_client(start):
    daemon = start("--threads", "1", "--queue", "1")
    running = daemon.send(*endless())
    daemon.await_metric('queue_running{lane="solve"}', 1)
    queued = daemon.send("/qp", TINY)
    daemon.await_metric('queue_waiting{lane="solve"}', 1)
    assert status_of(daemon) == 429
    queued.close()
    daemon.await_metric('queue_waiting{lane="solve"}', 0)
    assert daemon.records(path="/qp", status=499)
    running.close()


def test_one_callers_heavy_work_starves_no_other(start_on_store, tmp_path):
    keys = write_keys(tmp_path / "keys", "ann", "bob")
    daemon = start_on_store(*ONE_PLACE, "--job-queue", "1", "--api-keys-file", keys)
    ann, bob = called_by("ann", daemon), called_by("bob", daemon)
    await_running(ann, submit(ann, *endless()))
    waiting = submit(ann, "/qp", TINY)
    solving = ann.send(*endless())
    ann.await_metric('queue_running{lane="solve"}', 1)
    assert status_of(ann) == offer(ann, "/qp", TINY).status == 429
    for _ in range(3):
        assert status_of(bob) == 200
        assert await_end(bob, submit(bob, "/qp", TINY))["state"] == "succeeded"
    assert ann.get(waiting)["state"] == "queued"
    solving.close()


def test_concurrent_callers_get_their_own_answers(daemon):
    requests = [random_request(seed, 4 + seed % 30) for seed in range(120)]
    with ThreadPoolExecutor(12) as callers:
        replies = list(callers.map(lambda request: daemon.post("/qp", request), requests))
    for request, reply in zip(requests, replies, strict=True):
        check(request, reply)


def test_connections_leave_descriptors_for_probes(start, tmp_path):
    script = tmp_path / "limited"
    script.write_text(f'#!/bin/sh\nulimit -n 256 && exec "{BINARY}" "$@"\n')
    script.chmod(0o700)
    daemon = start(program=script)
    with contextlib.ExitStack() as sockets:
        for _ in range(260):
            sockets.enter_context(daemon.open_socket())
        assert daemon.get("/readyz") == {"status": "ok"}
