"""What can never fit is refused, and what fits later waits."""

import contextlib
import gzip
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from client import Reply, encode, wait_for
from job_client import TINY, await_end, await_running, submit
from qp_check import check, random_request
from test_http import send_raw
from test_limits import GZIP, padded, status_of
from test_models import run_sql

LIMIT = 32 << 20
# A small body, whose solve takes three quarters of the limit.
HUNGRY = {"q": [1], "G": {"shape": [150_000, 1]}, "h": [1] * 150_000, "lb": 0}
SLIM_AND_HUNGRY = {"P": np.eye(50), "q": np.ones(50), "cases": [{}] * 5000}


@contextlib.contextmanager
def holding(daemon, size):
    """Holds memory, by an upload that stalls."""
    with daemon.open_socket() as upload:
        head = f"POST /qp HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n"
        upload.sendall(head.encode() + padded(200_000))
        wait_for(lambda: daemon.metrics()["convexd_memory_used_bytes"] >= size)
        yield


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (padded(9 << 20), {}),
        ([padded(1 << 20)] * 9, {}),
        (gzip.compress(padded(9 << 20)), GZIP),
        ({"q": [0] * 2_000_000}, {}),
        ({"q": [1], "G": {"shape": [10_000_000, 1]}}, {}),
        ({"q": [1] * 300_000, "lb": 0}, {}),
    ],
    ids=["upload", "chunks", "gzip", "numbers", "shape", "solve"],
)
def test_what_can_never_fit(start, body, headers):
    daemon = start("--memory-limit", "8M")
    reply = daemon.call("POST", "/qp", iter(body) if isinstance(body, list) else body, headers)
    assert reply.status == 413
    assert "needs at least" in reply.json["detail"]
    assert status_of(daemon, padded(7 << 20)) == 200


def test_a_body_that_can_never_fit_is_refused_before_it_is_sent(start):
    head = "POST /qp HTTP/1.1\nHost: localhost\nContent-Length: 9000000\nExpect: 100-continue\n\n"
    assert send_raw(start("--memory-limit", "8M"), head).status == 413


def test_how_a_body_is_sent_does_not_change_what_fits(start):
    daemon = start("--memory-limit", str(LIMIT))
    body = (b'{"x":[' + b"0," * 1_500_000 + b"0]}").ljust(17 << 20)
    for sent, headers in [(body, {}), (iter([body]), {}), (gzip.compress(body, 1), GZIP)]:
        assert daemon.call("POST", "/qp", sent, headers).json["pointer"] == "/x"


@pytest.mark.parametrize("stage", ["upload", "chunks", "gzip", "solve"])
def test_what_fits_later_waits_and_holds_up_nothing_small(start, stage):
    daemon = start("--memory-limit", str(LIMIT), "--threads", "1")
    body = {
        "upload": padded(20 << 20),
        "chunks": iter([padded(1 << 20)] + [b" " * (1 << 20)] * 19),
        "gzip": gzip.compress(padded(20 << 20)),
        "solve": HUNGRY,
    }[stage]
    with ThreadPoolExecutor(1) as pool:
        with holding(daemon, LIMIT - (3 << 20)):
            waiting = pool.submit(daemon.call, "POST", "/qp", body, GZIP if stage == "gzip" else {})
            daemon.await_metric("memory_waiting", 1)
            assert status_of(daemon) == 200
            assert not waiting.done()
        assert waiting.result().json["status"] == "optimal"
    assert daemon.metrics()["convexd_memory_used_bytes"] < 1 << 20


def test_polls_probes_and_small_work_pass_while_memory_is_full(start):
    daemon = start("--memory-limit", str(LIMIT))
    with holding(daemon, LIMIT - 100):
        job = submit(daemon, "/qp", TINY)
        assert await_end(daemon, job)["state"] == "succeeded"
        for path in ("/readyz", "/jobs?limit=1000", "/models", "/openapi.json"):
            daemon.get(path)
        assert status_of(daemon) == 200


def test_a_job_waits_without_starting_over(start):
    daemon = start("--memory-limit", str(LIMIT), "--memory-wait", "0")
    with holding(daemon, LIMIT - (4 << 20)):
        job = submit(daemon, "/qp", HUNGRY)
        await_running(daemon, job)
        daemon.await_metric("memory_waiting", 1)
    ended = await_end(daemon, job)
    assert (ended["state"], ended["attempts"]) == ("succeeded", 1)


def test_a_wait_has_its_limit(start):
    daemon = start("--memory-limit", str(LIMIT), "--memory-wait", "0")
    with holding(daemon, LIMIT - (3 << 20)):
        for body in (HUNGRY, padded(20 << 20)):
            reply = daemon.call("POST", "/qp", body)
            assert (reply.status, reply.headers["Retry-After"]) == (429, "1")


def test_a_wait_ends_with_its_client_or_the_daemon(start):
    daemon = start("--memory-limit", str(LIMIT), "--drain-timeout", "0")
    with holding(daemon, LIMIT - (4 << 20)), ThreadPoolExecutor(1) as pool:
        abandoned = daemon.send("/qp", HUNGRY)
        daemon.await_metric("memory_waiting", 1)
        abandoned.close()
        daemon.await_metric("memory_waiting", 0)
        submit(daemon, "/qp", HUNGRY)
        solving = daemon.send("/qp", HUNGRY)
        uploading = pool.submit(status_of, daemon, padded(20 << 20))
        daemon.await_metric("memory_waiting", 3)
        daemon.stop()
        assert Reply.read(solving.getresponse()).status == uploading.result() == 503
        solving.close()


def test_a_crowd_that_fits_only_one_at_a_time_is_served(start):
    daemon = start("--memory-limit", str(LIMIT), "--threads", "2")
    bodies = [encode(HUNGRY), padded(20 << 20), encode(TINY)] * 8
    with ThreadPoolExecutor(len(bodies)) as callers:
        assert set(callers.map(lambda body: status_of(daemon, body), bodies)) == {200}


def test_a_queued_body_that_holds_what_the_workers_wait_for_goes_first(start):
    daemon, body = start("--memory-limit", str(LIMIT), "--threads", "1"), padded(25 << 20)
    holder = daemon.connect()
    holder.request("POST", "/qp", body[:-1], {"Content-Length": len(body)})
    waiters = [daemon.send("/qp/batch", SLIM_AND_HUNGRY) for _ in range(6)]
    daemon.await_metric("memory_waiting", 5)  # four have lent their turn, and the fifth cannot
    holder.send(body[-1:])
    for connection in (holder, *waiters):
        assert Reply.read(connection.getresponse()).status == 200
        connection.close()


def test_small_bodies_that_inflate_to_large_ones_take_turns(start):
    daemon = start("--memory-limit", "24M", "--threads", "2")
    body = gzip.compress(encode({"P": np.eye(900) + 1, "q": np.ones(900)}))
    with ThreadPoolExecutor(8) as callers:
        replies = callers.map(lambda _: daemon.call("POST", "/qp", body, GZIP), range(8))
        assert {reply.status for reply in replies} == {200}


def test_cached_models_give_way(start):
    """Each probe leaves less memory than the model's two matrices take."""
    daemon = start("--memory-limit", "16M")
    request = random_request(0, 200)
    stored = {"model_id": daemon.post("/qp", request | {"store": True})["model_id"]}
    check(request, daemon.post("/qp", stored))
    assert status_of(daemon, padded(16_400_000)) == 200
    check(request, daemon.post("/qp", stored))
    assert daemon.refusal("/qp", b'{"x":[' + b"0," * 1_640_000 + b"0]}")["pointer"] == "/x"


@contextlib.contextmanager
def memory_taken_before_jobs_start(daemon, size, bodies):
    """Yields the jobs."""
    pause = "CREATE TRIGGER pause BEFORE UPDATE ON jobs BEGIN SELECT RAISE(IGNORE); END"
    run_sql(daemon.data_dir, pause)
    jobs = [submit(daemon, "/qp", body) for body in bodies]
    with holding(daemon, size):
        run_sql(daemon.data_dir, "DROP TRIGGER pause")
        yield jobs


def test_a_job_waits_for_memory_to_read_its_request(start):
    daemon, body = start("--memory-limit", "16M"), padded(4 << 20)
    with memory_taken_before_jobs_start(daemon, 14 << 20, [body]) as [job]:
        daemon.await_metric("memory_waiting", 1)
    ended = await_end(daemon, job)
    assert (ended["result"]["x"], ended["attempts"]) == ([2], 1)


def test_of_jobs_that_wait_for_each_other_one_goes_back(start):
    """Each holds a body of 8 MiB, and needs 19 MiB more to parse it."""
    daemon = start("--memory-limit", "32M", "--threads", "2")
    request = {"q": [1] * 1000, "lb": 0, "G": [[0] * 1000] * 2500, "h": [1] * 2500}
    with memory_taken_before_jobs_start(
        daemon, 14 << 20, [encode(request).ljust(8 << 20)] * 2
    ) as jobs:
        wait_for(lambda: any(daemon.get(job)["attempts"] > 1 for job in jobs))
    assert [await_end(daemon, job)["result"]["objective"] for job in jobs] == [0, 0]


def test_no_more_uploads_wait_than_the_queue_holds(start):
    daemon = start("--memory-limit", "16M", "--queue", "0")
    with holding(daemon, 14 << 20):
        assert "--memory-limit" in daemon.refusal("/qp", padded(4 << 20), 429)["detail"]
