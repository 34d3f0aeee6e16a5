"""The shipped nginx configuration, before two replicas with keys on one PostgreSQL database."""

import gzip
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from client import Reply, encode, packed, wait_for
from gateway import Gateway
from job_client import TINY, await_end, await_running, endless, events, next_named, short, submit
from postgres import PASSWORD

pytestmark = pytest.mark.postgres

KEY = "0123456789abcdef"


@pytest.fixture
def start_replica(start, database, tmp_path):
    (tmp_path / "keys").write_text(f"tester:{KEY}")
    flags = ["--threads", "1", "--api-keys-file", tmp_path / "keys"]
    store = {"CONVEXD_DATABASE": database.replace(f":{PASSWORD}", ""), "PGPASSWORD": PASSWORD}
    return lambda port=0: start(*flags, "--port", str(port), **store)  # as in compose.yaml


@pytest.fixture
def replicas(start_replica):
    return [start_replica(), start_replica()]


@pytest.fixture
def gateway(tmp_path, replicas):
    nginx = Gateway(tmp_path, replicas)
    nginx.headers["Authorization"] = f"Bearer {KEY}"
    yield nginx
    nginx.stop()


def test_keys_origins_and_request_ids_pass_through(gateway):
    assert gateway.call("POST", "/qp", TINY, {"Authorization": "Bearer other"}).status == 401
    own = {"Host": "solver.example", "Origin": "https://solver.example", "X-Request-Id": "mine"}
    reply = gateway.call("POST", "/qp", TINY, own)
    assert (reply.json["x"], reply.headers["X-Request-Id"]) == ([2], "mine")
    assert gateway.call("POST", "/qp", TINY, own | {"Origin": "https://a.example"}).status == 403
    assert submit(gateway, "/qp", TINY, "monday") == submit(gateway, "/qp", TINY, "monday")
    assert submit(gateway, "/qp", TINY) != submit(gateway, "/qp", TINY)


def test_large_bodies_and_replies(gateway):
    identity = {"kind": "metric", "format_version": 1, "rank": 2, "A": np.eye(2), "L": np.eye(2)}
    X = np.arange(1e6).reshape(-1, 2)
    body = encode({"model": identity, "X": packed(X)}) + b" " * (60 << 20)
    for sent, headers in [
        (body, {}),
        (iter([body]), {}),  # chunked
        (gzip.compress(body, 1), {"Content-Encoding": "gzip"}),
    ]:
        reply = gateway.call("POST", "/metric/transform", sent, headers)
        assert np.array_equal(reply.json["X"], X)
    assert "/metric/transform" not in gateway.log.read_text()


def test_the_gateways_own_refusals_are_problem_details(gateway, replicas):
    connection = gateway.connect()
    connection.request("POST", "/qp", headers={"Content-Length": (512 << 20) + 1})
    too_large = Reply.read(connection.getresponse())
    connection.close()
    for replica in replicas:
        replica.stop()
    unavailable = gateway.call("POST", "/qp", TINY)
    for reply, status in [(too_large, 413), (unavailable, 503)]:
        assert reply.status == reply.json["status"] == status
        assert reply.headers["Content-Type"] == "application/problem+json"
        assert reply.headers["X-Request-Id"]
    assert unavailable.headers["Retry-After"] == "1"


def test_events_arrive_while_the_job_runs(gateway):
    job = submit(gateway, *endless())
    stream = events(gateway, job)
    assert next_named(stream, "progress")["iteration"] < next_named(stream, "progress")["iteration"]
    await_running(gateway, job)
    gateway.post(job + "/cancel", None)
    assert list(stream)[-1][1]["state"] == "cancelled"


def test_a_rolling_restart_loses_no_job_and_fails_no_request(gateway, replicas, start_replica):
    jobs, restarted = [], threading.Event()

    def keep_calling():
        """It neither retries nor sends a key, so whatever goes wrong shows."""
        while not restarted.is_set():
            jobs.append(own := submit(gateway, "/svm/train", short(0)))
            assert gateway.post("/qp", TINY)["x"] == [2]
            await_end(gateway, own)

    def await_traffic():
        wanted = len(jobs) + 4
        wait_for(lambda: len(jobs) >= wanted or any(caller.done() for caller in callers))

    long_job = submit(gateway, *endless())
    await_running(gateway, long_job)
    with ThreadPoolExecutor(4) as pool:
        callers = [pool.submit(keep_calling) for _ in range(4)]
        try:
            for number in (0, 1, 0, 1):
                await_traffic()
                replicas[number].stop()
                replicas[number] = start_replica(replicas[number].port)
            await_traffic()
        finally:
            restarted.set()
    for caller in callers:
        caller.result()
    assert gateway.post(long_job + "/cancel", None)["attempts"] > 1
    models = {gateway.get(job)["result"]["model_id"] for job in jobs}
    assert {model["id"] for model in gateway.get("/models?limit=1000")["models"]} == models
    assert len(gateway.get("/jobs?limit=1000")["jobs"]) == len(models) + 1 == len(jobs) + 1
