"""Each route is called once for every allocation that it makes, and that allocation fails.

The caller must get the right answer, a refusal or a closed connection, and never half an answer.
The daemon must go on, give its budget back, and exit cleanly, which under the sanitizer rules out
a leak.
"""

import contextlib
import ctypes
import gzip
import http.client
import itertools
import json
import mmap
import re
import sqlite3
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from client import BINARY, ROOT, Daemon, encode, wait_for
from job_client import ASYNC, TINY, await_end, events, submit

pytestmark = pytest.mark.allocation

SHIM = BINARY.parent / "liballocation_faults.so"
PATHS = json.loads((ROOT / "api/openapi.json").read_text())["paths"]
ROUTES = [f"{method.upper()} {path}" for path in PATHS for method in PATHS[path]]
REFUSALS = (413, 429, 503)
VARYING = {"timing", "id", "model_id", "created", "started", "finished", "expires", "next"}


class Plan(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_long) for name in ("failing", "lasting", "seen"))


@contextlib.contextmanager
def faulty():
    """A daemon with a plan. Its store is in memory, since thousands of commits follow."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        file = Path(name) / "plan"
        file.write_bytes(bytes(Plan()))
        variables = {"LD_PRELOAD": SHIM, "ASAN_OPTIONS": "verify_asan_link_order=0"}
        daemon = Daemon(Path(name), "--threads", "1", ALLOCATION_PLAN=file, **variables)
        with file.open("r+b") as shared:
            daemon.plan = Plan.from_buffer(mmap.mmap(shared.fileno(), 0))
        try:
            yield daemon
        finally:
            daemon.plan.failing = 0
            daemon.stop()


def example(name):
    return json.loads((ROOT / f"api/examples/{name}.json").read_text())


def with_new_model(daemon, use, make):
    """The model is in the store but not yet in memory, so its loading is tried too."""
    model_id = daemon.post("/" + make.rpartition("/")[0], example(make))["model_id"]
    return example(use) | {"model_id": model_id}


BODIES = {
    "/qp": lambda daemon: with_new_model(daemon, "qp/control_step", "qp/control_setup"),
    "/qp/batch": lambda _: example("qp/batch/frontier") | {"cases": [{}]},
    "/cone": lambda _: example("cone/correlation"),
    "/svm/train": lambda _: example("svm/train/fruit"),
    "/svm/predict": lambda daemon: with_new_model(daemon, "svm/predict/fruit", "svm/train/fruit"),
    "/table": lambda _: example("table/orders"),
    "/metric/learn": lambda _: example("metric/learn/stripes"),
    "/metric/transform": lambda daemon: with_new_model(
        daemon, "metric/transform/stripes", "metric/learn/stripes"
    ),
}


def prepare(daemon, route):
    """Returns the arguments of a call that is sure to succeed."""
    method, path = route.split()
    if path.startswith("/models"):
        made = daemon.post("/qp", TINY | {"store": True})["model_id"]
    elif path.startswith("/jobs"):
        made = await_end(daemon, submit(daemon, "/qp", TINY))["id"]
    else:
        return method, path, BODIES[path](daemon) if method == "POST" else None
    return method, path.format(id=made) if "{id}" in path else path + "?limit=1"


def steady(text):
    """A reply without what differs from call to call."""
    if not text.startswith(("{", "event:")):
        return re.findall("^# TYPE .*", text, re.MULTILINE)  # of the metrics
    return [
        json.loads(part, object_hook=lambda found: {k: found[k] for k in found.keys() - VARYING})
        for part in re.findall(r"{.*}", text)
    ]


def exchange(daemon, method, path, body=None, headers=None):
    """The status, the headers' names and the body; or None if the connection was cut."""
    cut = contextlib.suppress(ConnectionError, http.client.IncompleteRead)
    with cut, contextlib.closing(daemon.connect()) as connection:
        connection.request(method, path, encode(body), headers or {})
        response = connection.getresponse()
        return response.status, sorted(response.headers), steady(response.read().decode())


def is_refusal(status, headers, body):
    told_when = status == 413 or "Retry-After" in headers
    return status in REFUSALS and told_when and [part["status"] for part in body] == [status]


def holds_only_models(daemon):
    metrics = daemon.metrics()
    return metrics["convexd_memory_used_bytes"] == metrics["convexd_model_cache_bytes"]


def sweep(lasting, make_call, observe, first, step):
    """Fails allocation after allocation until the call has no more. Returns how many failed."""
    with faulty() as daemon:
        plan = daemon.plan
        expected = observe(daemon, *make_call(daemon))
        assert expected[0] < 300
        for count, number in enumerate(itertools.count(first, step)):
            call = make_call(daemon)
            plan.seen, plan.lasting, plan.failing = 0, lasting, number
            got = observe(daemon, *call)
            plan.failing = 0
            assert got in (expected, None) or is_refusal(*got), f"allocation {number}: {got}"
            if plan.seen < number:
                assert got == expected
                wait_for(lambda: holds_only_models(daemon))
                return count


def sweep_on(daemons, *arguments):
    """Where the daemon pauses before it tries again, several share the work."""
    with ThreadPoolExecutor(daemons) as pool:
        return sum(pool.map(lambda k: sweep(*arguments, k + 1, daemons), range(daemons)))


modes = pytest.mark.parametrize("lasting", [False, True], ids=["once", "lasting"])


@modes
@pytest.mark.parametrize("route", ROUTES)
def test_route(route, lasting):
    daemons = 16 if route.endswith("/events") else 1
    assert sweep_on(daemons, lasting, lambda daemon: prepare(daemon, route), exchange) > 0


@modes
def test_gzip(lasting):
    call = "POST", "/qp", gzip.compress(encode(TINY)), {"Content-Encoding": "gzip"}
    assert sweep_on(1, lasting, lambda _: call, exchange) > 0


@modes
def test_packed_result(lasting):
    def make_call(daemon):
        return *prepare(daemon, "GET /jobs/{id}"), None, {"Prefer": "packed"}

    assert sweep_on(1, lasting, make_call, exchange) > 0


FILES = {
    "text/csv": "Title\nid;é;n;y\n1;Ré;1.234;a\n2;RÉ;2,5;b\n3;x;;\n4;x;7;b\nTotal;;9;\n",
    "text/csv; charset=utf-16": "n,y\n1,a\n2,b\n".encode("utf-16"),
    "text/x-libsvm": "1 1:1\n2 2:1\n",
}


@modes
@pytest.mark.parametrize("media_type", FILES)
@pytest.mark.parametrize("path", ["/svm/train", "/svm/predict"])
def test_file(path, media_type, lasting):
    body, headers = FILES[media_type], {"Content-Type": media_type}
    query = "?options.tolerance=0.01" + "&target=y&missing=q" * ("csv" in media_type)

    def make_call(daemon):
        if path == "/svm/train":
            return "POST", path + query, body, headers
        model_id = daemon.call("POST", "/svm/train" + query, body, headers).json["model_id"]
        return "POST", f"{path}?model_id={model_id}", body, headers

    assert sweep_on(1, lasting, make_call, exchange) > 0


def job_states(daemon, key):
    """Read from the store, since asking the daemon would use up the allocations."""
    with contextlib.closing(sqlite3.connect(daemon.data_dir / "convexd.sqlite3")) as store:
        query = "SELECT id, state FROM jobs WHERE idempotency_key = ?"
        return dict(store.execute(query, [key]))


def run_job(daemon, key):
    """Like exchange(), but an accepted job is followed to its end."""
    headers = ASYNC | {"Idempotency-Key": key, "Content-Type": "text/x-libsvm"}
    reply = exchange(daemon, "POST", "/svm/train?C=2", FILES["text/x-libsvm"], headers)
    if not (jobs := job_states(daemon, key)):
        assert not reply or reply[0] != 202
        return reply
    plan = daemon.plan
    wait_for(
        lambda: 0 < plan.failing <= plan.seen or "succeeded" in job_states(daemon, key).values()
    )
    plan.failing = 0
    path = "/jobs/" + jobs.popitem()[0]
    list(events(daemon, path))  # cheaper than polling while the daemon pauses
    job = await_end(daemon, path)
    if job["state"] == "failed":
        return job["error"]["status"], [], [job["error"]]
    assert daemon.get("/models/" + job["result"]["model_id"])["model"] == job["result"]["model"]
    assert job["result"]["status"] == "optimal"
    return reply


@modes
def test_job(lasting):
    assert sweep_on(32, lasting, lambda _: [str(uuid.uuid4())], run_job) > 0
