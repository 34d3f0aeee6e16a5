"""The forms that a request can take, each with the way that Python would read and answer it."""

import base64
import gzip
import io
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from .daemon import Json, encode


def unpack(found: Json) -> Any:
    return base64.b64decode(found["base64"]) if "base64" in found else found


def as_text(array: Any) -> str:
    return json.dumps(array.tolist())


@dataclass
class Message:
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)
    query: str = ""
    read: Callable[[bytes], Any] = lambda body: json.loads(body, object_hook=unpack)
    write: Callable[[Any], Any] = as_text


def rows(request: Json) -> Message:
    return Message(json.dumps(request, default=lambda array: array.tolist()).encode())


def sparse(request: Json) -> Message:
    def triplets(dense: Any) -> Json:
        M = sp.coo_matrix(dense)
        return {"shape": M.shape, "rows": M.row, "cols": M.col, "values": M.data}

    return rows(request | {name: triplets(request[name]) for name in "PGX" if name in request})


def packed(request: Json) -> Message:
    return Message(encode(request), {"Prefer": "packed"}, write=lambda array: encode({"x": array}))


def gzipped(request: Json) -> Message:
    body = gzip.compress(rows(request).body)
    return Message(
        body, {"Content-Encoding": "gzip"}, read=lambda b: json.loads(gzip.decompress(b))
    )


def as_frame(request: Json) -> tuple[Any, Json]:
    """The table, and the other fields. Unscaled, it is the same problem as the matrix."""
    frame = pd.DataFrame(request["X"]).add_prefix("x")
    rest = {name: value for name, value in request.items() if name not in ("X", "y")}
    if "y" not in request:
        return frame, rest
    return frame.assign(y=request["y"]), rest | {"target": "y", "scale": False}


def objects(request: Json) -> Message:
    frame, rest = as_frame(request)
    return rows(rest | {"X": frame.to_dict("records")})


def query_of(fields: Json) -> str:
    return "?" + urlencode(
        {k: v if isinstance(v, str) else json.dumps(v) for k, v in fields.items()}
    )


def csv(request: Json) -> Message:
    frame, rest = as_frame(request)
    body, headers = frame.to_csv(index=False).encode(), {"Content-Type": "text/csv"}
    return Message(body, headers, query_of(rest), lambda body: pd.read_csv(io.BytesIO(body)))


def libsvm(request: Json) -> Message:
    file, X = io.BytesIO(), request["X"]
    dump_svmlight_file(X, request.get("y", np.zeros(len(X))), file, zero_based=False)
    query = query_of({name: value for name, value in request.items() if name == "model_id"})
    headers = {"Content-Type": "text/x-libsvm"}
    return Message(file.getvalue(), headers, query, lambda b: load_svmlight_file(io.BytesIO(b)))
