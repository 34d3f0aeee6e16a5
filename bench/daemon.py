"""A daemon of our own on loopback, and timed requests to it."""

import base64
import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from .timing import repeats

Json = dict[str, Any]


def packed(value: Any) -> Any:
    """The JSON form of an array that is quickest to read."""
    if sp.issparse(value):
        rows = value.tocsr()
        parts = {"indptr": rows.indptr, "indices": rows.indices, "values": rows.data}
        return {"shape": rows.shape, "format": "csr", **parts}
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "fi":
        return value.tolist()
    data = base64.b64encode(value.tobytes()).decode()
    return {"shape": value.shape, "dtype": value.dtype.name, "base64": data}


def encode(request: Json) -> bytes:
    return json.dumps(request, default=packed).encode()


@dataclass
class Timed:
    reply: Json
    solve: float
    parse: float
    round_trip: float
    first_byte: float

    @property
    def seconds_if_optimal(self) -> float:
        return self.solve if self.reply["status"] == "optimal" else np.inf


@dataclass
class Daemon:
    port: int
    pid: int

    def post(self, path: str, body: bytes) -> Timed:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=900)
        connection.connect()
        start = time.perf_counter()
        connection.request("POST", path, body)
        sent = time.perf_counter()
        response = connection.getresponse()
        first_byte = time.perf_counter() - sent
        text = response.read()
        round_trip = time.perf_counter() - start
        connection.close()
        reply = json.loads(text)
        if "timing" not in reply:
            raise RuntimeError(f"{path}: {reply.get('detail')}")
        return Timed(
            reply, reply["timing"]["solve"], reply["timing"]["parse"], round_trip, first_byte
        )

    def best(self, path: str, request: Json, seconds: float = 0.5) -> Timed:
        """The least of each time over a few repeats."""
        body = encode(request)
        runs = [self.post(path, body) for _ in repeats(seconds)]
        keys = ("solve", "parse", "round_trip", "first_byte")
        times = (min(getattr(run, key) for run in runs) for key in keys)
        return Timed(runs[-1].reply, *times)

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


def wait_for(port: int) -> None:
    for _ in range(200):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError("the daemon did not start")


@contextmanager
def running(threads: int = 1) -> Iterator[Daemon]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    binary = os.environ.get("CONVEXD_BINARY", "build/convexd")
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    with tempfile.TemporaryDirectory() as folder:
        command = [binary, "--port", str(port), "--threads", str(threads), "--data-dir", folder]
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
            try:
                wait_for(port)
                yield Daemon(port, process.pid)
            finally:
                process.terminate()
