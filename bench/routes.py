"""Every route in every form, at three sizes: whole round trips beside a peer in process.

The peer reads the same bytes, does the same work and writes its main array, all without HTTP. Where
there is no peer, our own `timing.solve` stands in for it as a floor.
"""

import http.client
import json
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import convexd
import numpy as np

from . import route_forms as forms
from .daemon import Daemon, Json, running
from .route_cases import Case, cases
from .route_forms import Message
from .timing import best_time, duration, header, row

ENCODINGS = {
    "rows": forms.rows,
    "sparse": forms.sparse,
    "packed": forms.packed,
    "gzip": forms.gzipped,
    "objects": forms.objects,
    "CSV": forms.csv,
    "LIBSVM": forms.libsvm,
    "stored": forms.packed,
    "job": forms.packed,
    "Python": forms.packed,
}
TABLES = ("objects", "CSV", "LIBSVM")


def forms_of(case: Case) -> list[str]:
    if case.route == "/table":
        return list(TABLES)
    is_program = case.route.startswith(("/qp", "/cone"))
    lacking = [*(TABLES if is_program else ["stored"]), *(["job"] if case.training else [])]
    return [form for form in ENCODINGS if form not in lacking]


class Caller:
    """One connection that is kept alive."""

    def __init__(self, daemon: Daemon):
        self.connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=900)
        self.client = convexd.Client(f"http://127.0.0.1:{daemon.port}")

    def call(self, method: str, path: str, message: Message | None = None) -> bytes:
        message = message or Message(b"")
        self.connection.request(method, path + message.query, message.body or None, message.headers)
        response = self.connection.getresponse()
        text = response.read()
        if response.status >= 300:
            raise RuntimeError(text)
        return text

    def as_job(self, path: str, message: Message) -> bytes:
        accepted = self.call("POST", path, Message(message.body, {"Prefer": "respond-async"}))
        job = "/jobs/" + json.loads(accepted)["id"]
        self.call("GET", job + "/events")
        return self.call("GET", job)

    def store(self, path: str, message: Message) -> Json:
        return {"model_id": json.loads(self.call("POST", path, message))["model_id"]}


def with_model(caller: Caller, case: Case, form: str, request: Json) -> Json:
    if form == "stored":
        problem = {name: value for name, value in request.items() if name != "cases"}
        path = case.route.removesuffix("/batch")
        model = caller.store(path, forms.packed(problem | {"store": True}))
        return model | {name: request[name] for name in ("q", "cases") if name in request}
    if case.training:
        path, data = case.training
        encode = forms.objects if form in ("objects", "CSV") else forms.packed
        return request | caller.store(path, encode(data))
    return request


def sender(caller: Caller, case: Case, form: str, request: Json) -> Callable[[], Any]:
    if form == "Python":
        method = getattr(caller.client, case.route[1:].replace("/", "_"))
        return partial(method, **{k.replace("model_id", "model"): v for k, v in request.items()})
    message = ENCODINGS[form](request)
    if form == "job":
        return partial(caller.as_job, case.route, message)
    return partial(caller.call, "POST", case.route, message)


def peer_seconds(form: str, request: Json, solved: tuple[Any, float]) -> float:
    """Beside Python's client, the peer is called as it is."""
    if form == "Python":
        return solved[1]
    message = ENCODINGS[form](request)
    return solved[1] + best_time(lambda: (message.read(message.body), message.write(solved[0])))[1]


def time_form(case: Case, form: str, work: list[tuple[Json, Any]]) -> None:
    times, gains, peaks = [], [], []
    with running() as daemon:
        caller = Caller(daemon)
        for given, solved in work:
            request = with_model(caller, case, form, given)
            text, seconds = best_time(sender(caller, case, form, request))
            reply = text if form == "Python" else json.loads(text)
            reply = reply.get("result", reply)
            if any(
                part.get("status", "optimal") != "optimal" for part in reply.get("results", [reply])
            ):
                seconds = np.inf
            peer = peer_seconds(form, request, solved) if solved else reply["timing"]["solve"]
            times.append(duration(seconds))
            gains.append(
                f"{peer / seconds:.2g}" if peer < 10 * seconds else f"{peer / seconds:.0f}"
            )
            peaks.append(str(daemon.peak_bytes() // 10**6))
    row(f"`{case.route}`", form, *map("; ".join, (times, gains, peaks)))


def solving(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    header("Route", "Form", "Round trip", "Gain", "Peak MB")
    for case in cases(rng):
        wanted = [form for form in forms_of(case) if arguments.only.search(f"{case.route} {form}")]
        requests = [case.make(rng, size) for size in case.sizes if wanted]
        work = [(request, case.peer and case.peer(request)) for request in requests]
        for form in wanted:
            time_form(case, form, work)


def lookups(arguments: Namespace) -> None:
    """The routes without a body, as the store grows. /healthz is their floor."""
    counts, tiny = (1, 300, 3000), {"P": 1, "q": 1, "store": True}
    times: dict[str, list[str]] = {}
    with running() as daemon:
        caller = Caller(daemon)
        for added in np.diff(counts, prepend=0):
            for _ in range(added):
                job = json.loads(caller.as_job("/qp", forms.rows(tiny)))
            ids = {"models": job["result"]["model_id"], "jobs": job["id"]}
            paths = ["/healthz", "/readyz", "/metrics", "/openapi.json", "/", "/models", "/jobs"]
            paths += ["/models/{models}", "/jobs/{jobs}", "/jobs/{jobs}/events"]
            for path in filter(arguments.only.search, paths):
                seconds = best_time(partial(caller.call, "GET", path.format(**ids)))[1]
                times.setdefault(path.format(models="{id}", jobs="{id}"), []).append(
                    duration(seconds)
                )
    header("GET", *(f"{count} models and jobs" for count in counts))
    for path, measured in times.items():
        row(f"`{path}`", *measured)
