"""Submits and follows jobs, and makes requests of known length."""

import functools
import json

import numpy as np
from client import encode, packed, wait_for
from qp_check import random_request

ASYNC = {"Prefer": "respond-async"}
TINY = {"P": 1, "q": -2}


def offer(daemon, path, body, key=None):
    return daemon.call("POST", path, body, ASYNC | ({"Idempotency-Key": key} if key else {}))


def submit(daemon, path, body, key=None):
    """Returns the job's path."""
    reply = offer(daemon, path, body, key)
    assert reply.status == 202, reply.json
    assert reply.headers["Location"] == "/jobs/" + reply.json["id"]
    return reply.headers["Location"]


def await_job(daemon, job, condition):
    return wait_for(lambda: condition(found := daemon.get(job)) and found)


def await_end(daemon, job):
    return await_job(daemon, job, lambda found: "finished" in found)


def await_running(daemon, job, attempts=1):
    wanted = ("running", attempts)
    return await_job(daemon, job, lambda found: (found["state"], found["attempts"]) == wanted)


def in_state(daemon, state):
    return daemon.get(f"/jobs?limit=1000&state={state}")["jobs"]


def events(daemon, job):
    """Yields (name, data) until the stream ends. A heartbeat has no name."""
    connection = daemon.connect()
    try:
        connection.request("GET", job + "/events", headers=daemon.headers)
        response = connection.getresponse()
        assert (response.status, response.headers["Content-Type"]) == (200, "text/event-stream")
        name = None
        for line in response:
            field, _, value = line.decode().rstrip("\n").partition(": ")
            if field == "event":
                name = value
            elif field == "data":
                yield name, json.loads(value)
            elif value:
                yield None, value
    finally:
        connection.close()


def next_named(stream, wanted):
    return next(data for name, data in stream if name == wanted)


@functools.cache
def endless():
    """The path and body of far more work than a test waits for."""
    request = {key: packed(value) for key, value in random_request(0, 300).items()}
    cases = [{}] * 40_000
    return "/qp/batch", encode(request | {"cases": cases})


@functools.cache
def short(variant):
    """A training that is over soon, but not at once. Each variant has its own objective."""
    X = np.random.default_rng(variant).standard_normal((400, 2))
    request = {"X": packed(X), "y": X[:, 0] * X[:, 1] > 0, "solver": "interior_point"}
    return request | {"return_model": False}
