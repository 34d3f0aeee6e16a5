"""The Python package behind a gateway of the test's own, which can fail on cue."""

import contextlib
import email.utils
import http.server
import os
import socket
import ssl
import subprocess
import threading
import time

import convexd
import numpy as np
import pytest
from gateway import free_port
from package_support import url_of

pytestmark = pytest.mark.clients
PREFIX = "/tools/convexd"
TRAINING = ([[0], [1]], [0, 1])


class Relay(http.server.BaseHTTPRequestHandler):
    """Takes one cue for each request: "drop" the daemon's reply, "close" after it, a status to
    answer "before" or "after" asking the daemon, or none."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.client_address, self.headers))
        when, *answer = self.server.cues.pop(0) if self.server.cues else [None]
        if not self.path.startswith(PREFIX):
            return self.answer(200, text="<html>")
        if when != "before":
            passed = {k: v for k, v in self.headers.items() if k in ("Prefer", "Idempotency-Key")}
            reply = self.server.daemon.call(self.command, self.path[len(PREFIX) :], body, passed)
        self.close_connection = when in ("drop", "close")
        if answer:
            self.answer(*answer)
        elif when != "drop":
            self.answer(reply.status, text=reply.text)

    do_GET = do_POST

    def answer(self, status, retry_after="0", text="<html>"):
        self.send_response(status)
        self.send_header("Retry-After", retry_after)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def relaying(daemon, context=None):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.daemon, server.cues, server.seen = daemon, [], []
        server.url = f"{'https' if context else 'http'}://127.0.0.1:{server.server_port}{PREFIX}/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def relay(start):
    with relaying(start()) as server:
        yield server


@pytest.fixture
def client(relay):
    with convexd.Client(relay.url) as connected:
        yield connected


@pytest.fixture
def waits(monkeypatch):
    """The package's pauses, which are then not taken."""
    taken = []
    clock = type("Clock", (), {"monotonic": time.monotonic, "time": time.time})
    clock.sleep = taken.append
    monkeypatch.setattr(convexd.transport, "time", clock)
    return taken


def test_one_connection_serves_until_it_is_closed(client, relay):
    relay.cues += [[None], [None], ["close"]]
    assert [client.qp(1, -k)["x"][0] for k in range(5)] == pytest.approx(range(5))
    addresses = [address for address, _ in relay.seen]
    assert addresses == [addresses[0]] * 3 + [addresses[-1]] * 2
    [idle] = client._transport._idle
    assert idle.sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_has_its_own_connection(client, relay):
    client.qp(1, 1)
    if (child := os.fork()) == 0:
        try:
            client.qp(1, 1)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    client.qp(1, 1)
    parent, forked, again = (address for address, _ in relay.seen)
    assert parent == again != forked


def test_retry_after_is_obeyed_in_both_forms(client, relay, waits):
    date = email.utils.formatdate(time.time() + 30, usegmt=True)
    relay.cues += [["before", 429, "7"], ["before", 503, date]]
    assert client.qp(q=np.ones(40_000), lb=2)["objective"] == 80_000
    assert 7 <= waits[0] < 9
    assert waits[1] > 15


def test_a_wait_beyond_patience_is_not_begun(client, relay, waits):
    relay.cues += [["before", 429, "61"]]
    with pytest.raises(convexd.ConvexdError, match="Too Many Requests") as raised:
        client.qp(1, 1)
    assert (raised.value.status, waits) == (429, [])


@pytest.mark.parametrize("cue", [["drop"], ["after", 503], ["after", 502]], ids=str)
@pytest.mark.parametrize(
    "store",
    [
        lambda client: client.svm_train(*TRAINING),
        lambda client: client.metric_learn(*TRAINING),
        lambda client: client.qp(1, 1, store=True),
    ],
)
def test_a_model_is_never_doubled(client, relay, waits, cue, store):
    client.qp(1, 1)  # leaves an idle connection
    relay.cues += [["before", 429], cue]
    with pytest.raises(convexd.ConvexdError):
        store(client)
    assert len(list(client.models())) == 1


def test_a_job_is_submitted_until_it_is_known_and_runs_once(client, relay, waits):
    relay.cues += [["drop"], ["after", 503], ["after", 504], ["before", 429]]
    job = client.svm_train.submit(*TRAINING)
    relay.cues += [["drop"], ["before", 502]]
    assert [job.wait()["model_id"]] == [model["id"] for model in client.models()]
    assert [found["id"] for found in client.jobs()] == [job.id]


def test_a_solve_that_got_no_reply_is_not_sent_again(client, relay):
    relay.cues += [["drop"]]
    with pytest.raises(convexd.ConvexdError, match="No reply"):
        client.qp(1, 1)
    assert len(relay.seen) == 1


def test_a_wrong_address_fails_at_once(relay, waits):
    absent = convexd.Client(f"http://127.0.0.1:{free_port()}")
    for route in (absent.qp, absent.qp.submit):
        with pytest.raises(convexd.ConvexdError, match="No reply from convexd at http://127"):
            route(1, 1)
    assert waits == []
    with pytest.raises(convexd.ConvexdError, match="not JSON"):
        convexd.Client(relay.url.replace("tools", "other")).qp(1, 1)
    with pytest.raises(ValueError, match="http://host"):
        convexd.Client("localhost:8080")


def test_the_environments_key_goes_only_to_its_url(relay, monkeypatch):
    monkeypatch.setenv("CONVEXD_KEY", "secret")
    convexd.Client(relay.url).qp(1, 1)
    monkeypatch.setenv("CONVEXD_URL", relay.url)
    convexd.Client().qp(1, 1)
    assert [headers["Authorization"] for _, headers in relay.seen] == [None, "Bearer secret"]


def test_a_refusal_is_read_though_the_upload_is_cut_off(start):
    client = convexd.Client(url_of(start("--max-body", "1K")))
    with pytest.raises(convexd.ConvexdError, match="413"):
        client.qp(q=np.ones(2_000_000))


def test_https_checks_the_certificate(daemon, tmp_path):
    certificate, key = tmp_path / "certificate", tmp_path / "key"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext"
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([*command.split(), "subjectAltName=IP:127.0.0.1", *files], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with relaying(daemon, context) as relay:
        with pytest.raises(convexd.ConvexdError, match="CERTIFICATE_VERIFY_FAILED"):
            convexd.Client(relay.url).qp(1, 1)
        trusting = ssl.create_default_context(cafile=certificate)
        with convexd.Client(relay.url, ssl_context=trusting) as client:
            relay.cues += [["close"]]
            assert client.qp(1, -2)["x"] == pytest.approx([2])
            assert client.qp.submit(1, -3).wait()["x"] == pytest.approx([3])
