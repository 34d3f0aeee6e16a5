"""Runs the real daemon on a free loopback port, and talks to it."""

import base64
import http.client
import json
import os
import re
import socket
import subprocess
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / os.environ.get("CONVEXD_BINARY", "build/convexd")
PATIENCE = 60  # seconds after which a test gives up instead of hanging


def packed(array, dtype="float64"):
    array = np.ascontiguousarray(array, dtype)
    return {"shape": array.shape, "dtype": dtype, "base64": base64.b64encode(array).decode()}


def encode(body):
    """JSON for anything but text, with numpy arrays as lists."""
    if isinstance(body, (dict, list)):
        body = json.dumps(body, default=lambda array: array.tolist())
    return body.encode() if isinstance(body, str) else body


def wait_for(condition):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


def environment(**variables):
    return {k: v for k, v in os.environ.items() if not k.startswith("CONVEXD_")} | variables


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    json: dict | None
    text: str

    @classmethod
    def read(cls, response):
        text = response.read().decode()
        is_json = text and "json" in response.headers["Content-Type"]
        return cls(response.status, response.headers, json.loads(text) if is_json else None, text)


class Daemon:
    def __init__(self, folder, *flags, program=BINARY, **variables):
        self.headers = {}  # sent with every call
        self.data_dir = folder / "data"
        self.log = folder / f"log-{uuid.uuid4()}"
        command = [program, "--port", "0", "--data-dir", self.data_dir, *flags]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log, env=environment(**variables))
        self.port = int(wait_for(self._announced_port)[1])

    def _announced_port(self):
        assert self.process.poll() is None, self.log.read_text()
        return re.search(r"listening on \S+:(\d+) ", self.log.read_text())

    def stop(self):
        """Fails unless the exit is clean. Under a sanitizer, that also rules out leaks."""
        if self.process.returncode is not None:
            return
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE) == 0, self.log.read_text()
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def open_socket(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)

    def send(self, path, body):
        """Posts without reading the reply, and returns the connection."""
        connection = self.connect()
        connection.request("POST", path, encode(body), self.headers)
        return connection

    def call(self, method, path, body=None, headers=None):
        connection = self.connect()
        try:
            connection.request(method, path, encode(body), self.headers | (headers or {}))
            return Reply.read(connection.getresponse())
        finally:
            connection.close()

    def get(self, path):
        reply = self.call("GET", path)
        assert reply.status == 200, reply.json
        return reply.json

    def post(self, path, body):
        """The reply to a request that must succeed."""
        reply = self.call("POST", path, body)
        assert reply.status == 200, reply.json
        return reply.json

    def metrics(self):
        """Each sample's value, by its name with its labels."""
        lines = self.call("GET", "/metrics").text.splitlines()
        samples = (line.rpartition(" ") for line in lines if not line.startswith("#"))
        return {name: float(value) for name, _, value in samples}

    def await_metric(self, name, value):
        wait_for(lambda: self.metrics().get("convexd_" + name) == value)

    def records(self, **wanted):
        """Waits for the log's records with these values."""

        def found():
            records = map(json.loads, self.log.read_text().split("\n")[:-1])
            return [record for record in records if wanted.items() <= record.items()]

        return wait_for(found)

    def refusal(self, path, body, status=422):
        """The problem details for a request that must be refused."""
        reply = self.call("POST", path, body)
        assert reply.status == status, reply.json
        assert reply.headers["Content-Type"] == "application/problem+json"
        assert reply.json["status"] == status
        return reply.json
