"""HTTP: connections that are kept alive, and the rules for sending a request again."""

import contextlib
import email.utils
import enum
import http.client
import json
import os
import random
import socket
import ssl
import time
import urllib.parse
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from .errors import ConvexdError

Connection = http.client.HTTPConnection
Response = http.client.HTTPResponse
CONNECT_TIMEOUT = 10
DROPPED = (ConnectionError, ssl.SSLError, http.client.IncompleteRead)
NETWORK_ERRORS = (OSError, http.client.HTTPException)


class NotConnected(OSError):
    """Nothing was sent."""


class Body(Protocol):
    media_type: str
    size: int

    def __iter__(self) -> Iterator[bytes]: ...


class Repeat(enum.Enum):
    """When a request is sent again. Each value holds the statuses that allow it."""

    # It stores or deletes. Only 429 proves that nothing happened: a 503 may follow a commit.
    IF_UNDONE = (429,)
    # It changes nothing, but may be costly, or be what brought a daemon down.
    IF_INVITED = (429, 503)
    # It is cheap and idempotent, as all about jobs is, so it may outlast a restart.
    ALWAYS = (429, 502, 503, 504)


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    repeat: Repeat
    body: Body | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    url: str
    key: str | None = field(repr=False)
    timeout: float | None
    patience: float
    ssl_context: ssl.SSLContext | None


def refusal(response: Response, text: bytes) -> ConvexdError:
    try:
        problem = json.loads(text)
        detail, pointer = problem["detail"], problem.get("pointer", "")
    except (ValueError, KeyError, TypeError):
        detail, pointer = f"{response.reason}, from a gateway or another server than convexd.", ""
    return ConvexdError(detail, response.status, pointer, response.headers.get("X-Request-Id", ""))


def retry_after(response: Response) -> float:
    text = response.headers.get("Retry-After", "").strip()
    if text.isdecimal():
        return float(text)
    date = email.utils.parsedate_tz(text)
    return email.utils.mktime_tz(date) - time.time() if date else 0


class Patience:
    """The waits between attempts, which end a while after the first failure."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.waits = 0
        self._deadline = 0.0

    def wait(self, at_least: float = 0) -> bool:
        """False if there is no time left. Waits differ, so that callers do not return together."""
        if not self.waits:
            self._deadline = time.monotonic() + self.seconds
        delay = max(at_least, min(0.05 * 2 ** min(self.waits, 10), 2))
        left = self._deadline - time.monotonic()
        if delay > left:
            return False
        time.sleep(min(left, delay * (1 + JITTER.random() / 4)))
        self.waits += 1
        return True


JITTER = random.SystemRandom()  # leaves the caller's seeded sequence alone


def close_all(connections: list[Connection]) -> None:
    with contextlib.suppress(IndexError):
        while True:
            connections.pop().close()


class Transport:
    """Threads may share one. A forked or unpickled copy opens connections of its own."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._url = url = urllib.parse.urlsplit(settings.url)
        if url.scheme not in ("http", "https") or not url.hostname or url.query or url.username:
            raise ValueError("The URL must look like http://host:8080 or https://host/prefix.")
        if settings.key and not (settings.key.isascii() and settings.key.isprintable()):
            raise ValueError("The key must be one line of printable ASCII.")
        self._prefix = urllib.parse.quote(url.path.rstrip("/"), safe="/%:@")
        self._headers = {"Authorization": f"Bearer {settings.key}"} if settings.key else {}
        self._context = settings.ssl_context
        self._idle: list[Connection] = []
        self._process = os.getpid()
        weakref.finalize(self, close_all, self._idle)

    def __reduce__(self) -> tuple[Any, ...]:
        return Transport, (self.settings,)

    def close(self) -> None:
        close_all(self._idle)

    def call(self, request: Request) -> Any:
        """The reply's JSON, or None if it has no body."""
        patience = Patience(self.settings.patience)
        while True:
            try:
                response, text = self._exchange(request)
            except NETWORK_ERRORS as error:
                if self._may_outlast(request, error, patience) and patience.wait():
                    continue
                raise self.no_reply(error) from error
            if response.status < 300:
                return self._parse(response, text)
            if not (
                response.status in request.repeat.value and patience.wait(retry_after(response))
            ):
                raise refusal(response, text)

    @contextlib.contextmanager
    def stream(self, path: str, timeout: float) -> Iterator[tuple[Response, socket.socket]]:
        """One attempt at a GET, whose reply is read as it comes."""
        with contextlib.closing(self._connect(timeout)) as connection:
            request = Request("GET", path, Repeat.ALWAYS, headers={"Accept": "text/event-stream"})
            own_socket = connection.sock
            with self._send(connection, request) as response:
                if response.status != 200:
                    raise refusal(response, response.read())
                yield response, own_socket

    def no_reply(self, error: Exception) -> ConvexdError:
        return ConvexdError(f"No reply from convexd at {self.settings.url}: {error}")

    @staticmethod
    def _may_outlast(request: Request, error: Exception, patience: Patience) -> bool:
        if isinstance(error, NotConnected):
            # Wait only for a daemon that is known to have been there: it answered, or has our job.
            was_there = patience.waits > 0 or (request.repeat is Repeat.ALWAYS and not request.body)
            return was_there and not isinstance(error.__cause__, ssl.SSLError)
        return request.repeat is Repeat.ALWAYS and isinstance(error, DROPPED)

    def _parse(self, response: Response, text: bytes) -> Any:
        try:
            return None if response.status == 204 else json.loads(text)
        except ValueError:
            detail = f"The reply from {self.settings.url} is not JSON. Check the URL."
            raise ConvexdError(detail, response.status) from None

    def _exchange(self, request: Request) -> tuple[Response, bytes]:
        # The other side may have closed an idle connection, and that looks like a lost reply. So
        # a request that must not be doubled never takes one.
        if request.repeat is not Repeat.IF_UNDONE and (idle := self._take_idle()):
            try:
                return self._exchange_on(idle, request)
            except DROPPED:
                self.close()
        return self._exchange_on(self._connect(self.settings.timeout), request)

    def _exchange_on(self, connection: Connection, request: Request) -> tuple[Response, bytes]:
        try:
            response = self._send(connection, request)
            text = response.read()
        except BaseException:
            connection.close()  # which cancels the solve, as after Ctrl-C
            raise
        if response.will_close or (request.repeat is Repeat.IF_UNDONE and self._idle):
            connection.close()
        else:
            self._idle.append(connection)
        return response, text

    def _send(self, connection: Connection, request: Request) -> Response:
        headers = {**self._headers, **request.headers}
        if request.body:
            headers["Content-Type"] = request.body.media_type
            headers["Content-Length"] = str(request.body.size)
        # A server that refuses an upload may hang up on it, and its reason can still be read.
        with contextlib.suppress(*DROPPED):
            connection.request(request.method, self._prefix + request.path, request.body, headers)
        return connection.getresponse()

    def _take_idle(self) -> Connection | None:
        if self._process != os.getpid():
            self.close()
            self._process = os.getpid()
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _connect(self, timeout: float | None) -> Connection:
        """http.client turns Nagle's algorithm off."""
        if self._url.scheme == "https":
            self._context = self._context or ssl.create_default_context()
            connection: Connection = http.client.HTTPSConnection(
                self._url.netloc, timeout=CONNECT_TIMEOUT, context=self._context
            )
        else:
            connection = Connection(self._url.netloc, timeout=CONNECT_TIMEOUT)
        try:
            connection.connect()
        except OSError as error:
            connection.close()
            raise NotConnected(error) from error
        connection.sock.settimeout(timeout)
        return connection
