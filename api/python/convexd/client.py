"""The routes of one daemon, as methods."""

import functools
import os
import ssl
import urllib.parse
import uuid
from collections.abc import Callable, Iterator
from typing import Any, Generic, ParamSpec, TypeVar, cast

from . import calls
from .calls import Call
from .errors import warn
from .jobs import Job
from .replies import Json, decode
from .tables import query
from .transport import Repeat, Request, Settings, Transport

P = ParamSpec("P")
R = TypeVar("R")
DEFAULT_URL = "http://127.0.0.1:8080"


class Route(Generic[P, R]):
    """Calling it posts the request, and returns the reply."""

    def __init__(self, transport: Transport, make_call: Callable[P, Call[R]]) -> None:
        functools.update_wrapper(self, make_call)
        self._transport = transport
        self._make_call = make_call

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        call = self._make_call(*args, **kwargs)
        repeat = Repeat.IF_UNDONE if call.stores else Repeat.IF_INVITED
        headers = call.headers if call.route == "/table" else {"Prefer": "packed", **call.headers}
        request = Request("POST", call.route + call.query, repeat, call.body, headers)
        reply = self._transport.call(request)
        warn(reply["warnings"])
        return cast(R, reply if call.route == "/table" else decode(reply))


class SolvingRoute(Route[P, R]):
    def submit(self, *args: P.args, **kwargs: P.kwargs) -> Job[R]:
        """Takes the same arguments, and returns once the request is stored as a job."""
        call = self._make_call(*args, **kwargs)
        headers = {"Prefer": "respond-async", "Idempotency-Key": str(uuid.uuid4()), **call.headers}
        request = Request("POST", call.route + call.query, Repeat.ALWAYS, call.body, headers)
        return Job(self._transport, self._transport.call(request)["id"], call.fields)


class Client:
    """Has qp, cone, qp_batch, svm_train and metric_learn, each also as a job with .submit(...);
    and svm_predict, metric_transform and table. Threads may share one.

    url may end in a gateway's path prefix. It defaults to CONVEXD_URL, or else to this machine's
    port 8080. key defaults to CONVEXD_KEY, but only for that default URL. timeout is the longest
    silence in seconds, with no limit by default. A daemon that is busy or restarting gets patience
    seconds. ssl_context replaces the system's trusted certificates.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float | None = None,
        patience: float = 60,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        default_url = (os.environ.get("CONVEXD_URL") or DEFAULT_URL).rstrip("/")
        url = default_url if url is None else url.rstrip("/")
        if key is None and url == default_url:
            key = os.environ.get("CONVEXD_KEY")
        self.settings = Settings(url, key and key.strip(), timeout, patience, ssl_context)
        self._transport = transport = Transport(self.settings)
        self.qp = SolvingRoute(transport, calls.qp)
        self.cone = SolvingRoute(transport, calls.cone)
        self.qp_batch = SolvingRoute(transport, calls.qp_batch)
        self.svm_train = SolvingRoute(transport, calls.svm_train)
        self.svm_predict = Route(transport, calls.svm_predict)
        self.metric_learn = SolvingRoute(transport, calls.metric_learn)
        self.metric_transform = Route(transport, calls.metric_transform)
        self.table = Route(transport, calls.table)

    def __repr__(self) -> str:
        return f"Client({self.settings.url!r})"

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the idle connections. A later call opens another."""
        self._transport.close()

    def models(self, kind: str | None = None) -> Iterator[Json]:
        """The id, kind, creation time and size of each stored model, newest first."""
        return self._pages("models", {"kind": kind})

    def model(self, id: str) -> Json:
        """A stored model. to_json() makes text of it."""
        stored = self._transport.call(Request("GET", model_path(id), Repeat.IF_INVITED))
        return cast(Json, decode(stored["model"]))

    def delete_model(self, id: str) -> None:
        self._transport.call(Request("DELETE", model_path(id), Repeat.IF_UNDONE))

    def jobs(self, state: str | None = None) -> Iterator[Json]:
        """Each job without its result, newest first."""
        return self._pages("jobs", {"state": state})

    def job(self, id: str) -> Job[Json]:
        return Job(self._transport, id)

    def _pages(self, name: str, fields: dict[str, Any]) -> Iterator[Json]:
        while True:
            request = Request("GET", f"/{name}{query(fields)}", Repeat.IF_INVITED)
            page = self._transport.call(request)
            yield from page[name]
            if "next" not in page:
                return
            fields["after"] = page["next"]


def model_path(id: str) -> str:
    return "/models/" + urllib.parse.quote(id, safe="")
