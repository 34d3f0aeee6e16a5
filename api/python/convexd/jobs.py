"""A job on the daemon: following it, fetching its result, and stopping it."""

import contextlib
import json
import math
import time
import urllib.parse
from collections.abc import Callable, Generator, Iterator
from typing import Any, Generic, TypeVar, cast

from .errors import ConvexdError, warn
from .progress import ProgressBar, has_audience
from .replies import Json, decode
from .transport import NETWORK_ERRORS, Patience, Repeat, Request, Response, Transport

R = TypeVar("R")
FINAL_STATES = ("succeeded", "failed", "cancelled")
SILENCE = 30  # seconds; a live stream has a comment every 5


def read_events(response: Response) -> Iterator[tuple[str, Any]]:
    """Each event's name and data. A comment has the name ""."""
    name = ""
    for line in response:
        field, _, value = line.decode().rstrip("\r\n").partition(": ")
        if field == "event":
            name = value
        elif field == "data" and line.endswith(b"\n"):
            yield name, json.loads(value)
        elif value:
            yield "", None


class Job(Generic[R]):
    """R is the type of its result. Client.job(id) finds it again, also in another process."""

    def __init__(self, transport: Transport, id: str, fields: Json | None = None) -> None:
        self.id = id
        self._transport = transport
        self._path = "/jobs/" + urllib.parse.quote(id, safe="")
        self._cases = len((fields or {}).get("cases", ()))
        self._tolerance = ((fields or {}).get("options") or {}).get("tolerance")

    def __repr__(self) -> str:
        return f"Job({self.id!r})"

    def fetch(self) -> Json:
        """Its state and progress now, with its result or error if it has ended."""
        request = Request("GET", self._path, Repeat.ALWAYS, headers={"Prefer": "packed"})
        job: Json = self._transport.call(request)
        decode(job.get("result", {}))
        return job

    def cancel(self) -> Json:
        """Stops it. One that has ended keeps its state and result."""
        job: Json = self._transport.call(Request("POST", self._path + "/cancel", Repeat.ALWAYS))
        decode(job.get("result", {}))
        return job

    def delete(self) -> None:
        self._transport.call(Request("DELETE", self._path, Repeat.IF_UNDONE))

    def wait(
        self,
        *,
        progress: bool | Callable[[Json], None] | None = None,
        timeout: float | None = None,
    ) -> R:
        """Returns its result, or raises ConvexdError if it fails or is cancelled.

        progress shows a bar, by default on a terminal or in a notebook. A function gets the job at
        each change instead. Ctrl-C cancels the job, but a TimeoutError leaves it running."""
        bar = ProgressBar(self._cases, self._tolerance)
        shows_bar = has_audience() if progress is None else progress is True
        try:
            with contextlib.closing(bar), contextlib.closing(self._follow(timeout)) as views:
                for view in views:
                    if callable(progress):
                        progress(view)
                    elif shows_bar:
                        bar(view)
        except KeyboardInterrupt as interrupt:
            try:
                self._transport.call(Request("POST", self._path + "/cancel", Repeat.IF_UNDONE))
            except ConvexdError as error:
                interrupt.add_note(f"Job {self.id} may still be running. {error}")
            raise
        return self._result()

    def _result(self) -> R:
        job = self.fetch()
        if problem := job.get("error"):
            raise ConvexdError(problem["detail"], problem["status"], problem["pointer"])
        if "result" not in job:
            raise ConvexdError(f"Job {self.id} was {job['state']}.")
        warn(job["result"]["warnings"])
        return cast(R, job["result"])

    def _follow(self, timeout: float | None) -> Generator[Json, None, None]:
        """The job at each change until it ends. A stream that breaks off is opened again."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        patience = Patience(self._transport.settings.patience)
        while True:
            try:
                for view in self._views(deadline):
                    yield view
                    if view["state"] in FINAL_STATES:
                        return
                    patience.waits = 0
                failure = ConvexdError(f"The events of job {self.id} keep breaking off.")
            except NETWORK_ERRORS as error:
                failure = self._transport.no_reply(error)
            except ConvexdError as error:
                if error.status not in Repeat.ALWAYS.value:
                    raise
                failure = error
            if time.monotonic() >= deadline:
                raise TimeoutError(f"Job {self.id} has not ended, and goes on.")
            if not patience.wait():
                raise failure

    def _views(self, deadline: float) -> Iterator[Json]:
        def silence() -> float:
            return min(SILENCE, max(0.05, deadline - time.monotonic()))

        view: Json = {}
        with self._transport.stream(self._path + "/events", silence()) as (response, socket):
            for name, data in read_events(response):
                if name == "deleted":
                    raise ConvexdError(data["detail"], data["status"])
                if name in ("state", "progress"):
                    view = data if name == "state" else view | {"progress": data}
                if "state" in view:
                    yield view
                if time.monotonic() >= deadline:
                    return
                socket.settimeout(silence())
