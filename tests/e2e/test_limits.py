"""Body size, memory, the queue, cancellation and shutdown."""

import select
from concurrent.futures import ThreadPoolExecutor

import pytest
from client import Reply, encode, packed, wait_for
from qp_check import check, random_request

TINY = encode({"P": 1, "q": -2})
ONE_PLACE = ("--threads", "1", "--queue", "0")


def padded(size):
    return TINY.ljust(size)


def status_of(daemon, body=TINY):
    return daemon.call("POST", "/qp", body).status


@pytest.fixture(scope="module")
def endless_batch():
    """Far more work than a test waits for."""
    request = {key: packed(value) for key, value in random_request(0, 600).items()}
    return encode(request | {"cases": [{}] * 100_000})


def occupy(daemon, batch):
    """Returns a connection whose request holds the daemon's one place."""

    def holds_the_place():
        if select.select([connection.sock], [], [], 0)[0]:  # a probe got there first
            assert Reply.read(connection.getresponse()).status == 429
            connection.request("POST", "/qp/batch", batch)
        return status_of(daemon) == 429

    connection = daemon.connect()
    connection.request("POST", "/qp/batch", batch)
    wait_for(holds_the_place)
    return connection


def test_body_limit_is_readable_by_a_client_that_sends_it_all(start):
    daemon = start("--max-body", "8M")
    assert status_of(daemon, padded(8 << 20)) == 200
    assert "--max-body" in daemon.refusal("/qp", padded((8 << 20) + 1), 413)["detail"]
    assert status_of(daemon, padded(16 << 20)) == 413
    assert status_of(daemon, iter([padded(5 << 20)] * 2)) == 413


@pytest.mark.parametrize(
    "body",
    [
        padded(9 << 20),
        {"q": [0] * 2_000_000},
        {"q": [1], "G": {"shape": [10_000_000, 1]}},
        {"q": [1] * 300_000, "lb": 0},
    ],
    ids=["upload", "numbers", "shape", "solve"],
)
def test_what_can_never_fit_in_memory(start, body):
    daemon = start("--memory-limit", "8M")
    assert "--memory-limit" in daemon.refusal("/qp", body, 413)["detail"]
    assert status_of(daemon, padded(7 << 20)) == 200


def test_memory_held_by_an_upload_returns_when_it_is_abandoned(start):
    daemon = start("--memory-limit", "8M")
    with daemon.open_socket() as upload:
        upload.sendall(b"POST /qp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 6000000\r\n\r\n")
        upload.sendall(padded(5_900_000))
        wait_for(lambda: status_of(daemon, padded(6 << 20)) == 429)
        assert daemon.get("/healthz") == {"status": "ok"}
    wait_for(lambda: status_of(daemon, padded(6 << 20)) == 200)


def test_cached_models_give_way(start):
    """Each probe leaves less memory than the model's two matrices take."""
    daemon = start("--memory-limit", "16M")
    request = random_request(0, 200)
    stored = {"model_id": daemon.post("/qp", request | {"store": True})["model_id"]}
    check(request, daemon.post("/qp", stored))
    assert status_of(daemon, padded(16_400_000)) == 200
    check(request, daemon.post("/qp", stored))
    assert daemon.refusal("/qp", b'{"x":[' + b"0," * 1_640_000 + b"0]}")["pointer"] == "/x"


def test_full_queue_and_a_client_that_hangs_up(start, endless_batch):
    daemon = start(*ONE_PLACE)
    connection = occupy(daemon, endless_batch)
    refused = daemon.call("POST", "/qp", TINY)
    assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
    assert daemon.get("/healthz") == {"status": "ok"}
    assert daemon.get("/models") == {"models": []}
    connection.close()
    wait_for(lambda: status_of(daemon) == 200)


def test_sigterm_answers_the_request_that_it_interrupts(start, endless_batch):
    daemon = start(*ONE_PLACE)
    connection = occupy(daemon, endless_batch)
    daemon.stop()
    reply = Reply.read(connection.getresponse())
    assert reply.status == 503
    assert "shutting down" in reply.json["detail"]
    connection.close()


def test_concurrent_callers_get_their_own_answers(daemon):
    requests = [random_request(seed, 4 + seed % 30) for seed in range(120)]
    with ThreadPoolExecutor(12) as callers:
        replies = list(callers.map(lambda request: daemon.post("/qp", request), requests))
    for request, reply in zip(requests, replies, strict=True):
        check(request, reply)
