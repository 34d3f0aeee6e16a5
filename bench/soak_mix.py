"""The requests of the soak, as raw HTTP, with the statuses that each may get."""

import base64
import gzip
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

BUSY = 429


@dataclass(frozen=True)
class Kind:
    name: str
    weight: float
    request: bytes  # without its Authorization header
    status: int | None  # beside BUSY; None for a client that hangs up
    patience: float = 0  # seconds for which such a client stays

    def as_sent_by(self, key: str) -> list[bytes | memoryview]:
        split = self.request.index(b"\r\n")
        head = self.request[:split] + f"\r\nAuthorization: Bearer {key}".encode()
        return [head, memoryview(self.request)[split:]]


def packed(array: Any) -> dict[str, Any]:
    return {"shape": array.shape, "dtype": "float64", "base64": base64.b64encode(array).decode()}


def encode(body: dict[str, Any]) -> bytes:
    return json.dumps(body, default=packed).encode()


def post(path: str, body: bytes, *headers: str) -> bytes:
    lines = [f"POST {path} HTTP/1.1", "Host: localhost", "Connection: close", *headers]
    return "\r\n".join([*lines, f"Content-Length: {len(body)}", "", ""]).encode() + body


def dense_qp(size: int) -> bytes:
    F, G = np.random.default_rng(size).standard_normal((2, size, size))
    return encode({"P": F @ F.T + np.eye(size), "q": F[0] * size, "G": G, "h": np.ones(size)})


def labelled(rows: int, **fields: Any) -> bytes:
    X = np.random.default_rng(rows).standard_normal((rows, 10))
    return encode({"X": X, "y": (X[:, 0] * X[:, 1] > 0).tolist(), "store": False} | fields)


def mix() -> list[Kind]:
    small, large = dense_qp(30), dense_qp(500)
    upload = post("/qp", large)
    vast = encode({"X": {"shape": [10**7, 10**7], "rows": [0], "cols": [0], "values": [1]}})
    return [
        Kind("small: QP", 45, post("/qp", small), 200),
        Kind(
            "small: QP in gzip", 5, post("/qp", gzip.compress(small), "Content-Encoding: gzip"), 200
        ),
        Kind("small: SVM", 10, post("/svm/train", labelled(200)), 200),
        Kind("small: metric", 3, post("/metric/learn", labelled(30)), 200),
        Kind("small: job", 2, post("/qp", small, "Prefer: respond-async"), 202),
        Kind("large: QP of 5 MB", 6, upload, 200),
        Kind("large: SVM of 3,000 rows", 4, post("/svm/train", labelled(3000)), 200),
        Kind("malformed: cut JSON", 5, post("/qp", small[:-100]), 400),
        Kind("malformed: not gzip", 2, post("/qp", small, "Content-Encoding: gzip"), 400),
        Kind("malformed: two lengths", 2, post("/qp", b"", "Content-Length: 0"), 400),
        Kind("malformed: wrong sizes", 4, post("/qp", b'{"P": [[1, 0]], "q": [1, 2, 3]}'), 422),
        Kind("malformed: vast shape", 2, post("/svm/train", vast[:-1] + b', "y": [1]}'), 422),
        Kind("abandoned: in the upload", 5, upload[: len(upload) // 4], None, 0.1),
        Kind("abandoned: in the solve", 5, post("/svm/train", labelled(3000)), None, 0.005),
    ]
