"""Python values to request bodies, with arrays packed."""

import binascii
import datetime
import decimal
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

PIECE = 3 << 16  # bytes encoded at a time: whole groups of base64, which stay in the cache
WIRE_TYPES = {"f4": "<f4", "i4": "<i4", "i8": "<i8"}  # all other numbers go as float64
WIRE_NAMES = {"<f8": b"float64", "<f4": b"float32", "<i4": b"int32", "<i8": b"int64"}


def from_cvxopt(value: Any) -> Any:
    """A CVXOPT matrix as NumPy's or SciPy's, and anything else as it is."""
    if type(value).__module__ != "cvxopt.base":
        return value
    if not hasattr(value, "CCS"):
        return np.asarray(value)
    starts, rows, entries = (np.asarray(part).ravel() for part in value.CCS)
    return sp.csc_array((entries, rows, starts), shape=value.size)


def as_array(value: Any) -> Any:
    """Anything with __array__, such as a pandas series, as an array. Lists stay as they are, so
    that the daemon can point to a wrong entry."""
    if value is None or type(value) is np.ndarray:
        return value
    if isinstance(getattr(value, "mask", None), np.ndarray) and value.mask.any():
        return value.tolist()  # a masked entry is null, and not the number that it hides
    return np.asarray(value) if hasattr(value, "__array__") else from_cvxopt(value)


def numbers(value: Any) -> Any:
    """Like as_array, with booleans as 0 and 1. Only labels stay booleans."""
    value = as_array(value)
    return value.astype(float) if getattr(value, "dtype", None) == np.bool_ else value


def vector(value: Any) -> Any:
    value = numbers(value)
    return value.toarray() if sp.issparse(value) else value


def compact(matrix: Any) -> Any:
    """A matrix in the other form, dense or sparse, if that is clearly quicker to send and read."""
    matrix = numbers(matrix)
    if sp.issparse(matrix) and 2 * matrix.nnz > math.prod(matrix.shape):
        return matrix.toarray()
    is_dense = isinstance(matrix, np.ndarray) and matrix.ndim == 2 and matrix.dtype.kind in "fiu"
    if not is_dense or matrix.size < 4096:
        return matrix
    filled = matrix != 0
    if np.count_nonzero(filled) > matrix.size // 8:
        return matrix
    rows, cols = np.divmod(np.flatnonzero(filled), matrix.shape[1])
    return {"shape": matrix.shape, "rows": rows, "cols": cols, "values": matrix[rows, cols]}


def compressed(matrix: Any) -> dict[str, Any]:
    if matrix.ndim == 1:
        matrix = matrix.reshape(1, -1)
    if matrix.format not in ("csr", "csc"):
        matrix = matrix.tocsr()
    used = matrix.indptr[-1]
    return {
        "shape": [int(size) for size in matrix.shape],
        "format": matrix.format,
        "indptr": matrix.indptr,
        "indices": matrix.indices[:used],
        "values": matrix.data[:used],
    }


def plain(value: Any) -> Any:
    """What stands in JSON for a value that the json module does not know."""
    value = from_cvxopt(value)
    if sp.issparse(value):
        return compressed(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, np.floating):
        return float(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range | set | frozenset):
        return list(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent. Use numbers, text or arrays.")


ENCODER = json.JSONEncoder(default=plain, separators=(",", ":"))


def to_json(value: Any) -> str:
    """A model or a reply as JSON text. A model read back by json.loads works as before."""
    return ENCODER.encode(value)


def key_of(value: Any) -> str:
    """Text as it is, and anything else as JSON spells it."""
    return str(value) if isinstance(value, str) else to_json(value)


class JsonBody:
    """A request's fields, less those that are None. Iterating gives its bytes, any number of times.

    Arrays are encoded piece by piece as they are sent, while the daemon already receives."""

    media_type = "application/json"

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._parts: list[bytes | memoryview] = []  # text, and arrays' bytes that await base64
        self._text: list[bytes] = []
        self._add(fields)
        self._end_text()
        self.size = sum(
            len(part) if isinstance(part, bytes) else (len(part) + 2) // 3 * 4
            for part in self._parts
        )

    def __iter__(self) -> Iterator[bytes]:
        for part in self._parts:
            if isinstance(part, bytes):
                yield part
                continue
            for start in range(0, len(part), PIECE):
                yield binascii.b2a_base64(part[start : start + PIECE], newline=False)

    def _end_text(self) -> None:
        self._parts.append(b"".join(self._text))
        self._text.clear()

    def _add(self, value: Any) -> None:
        if isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and value.ndim:
            self._add_array(value)
        elif isinstance(value, dict) and not sp.issparse(value):  # one sparse format is a dict
            self._add_object(value)
        elif isinstance(value, Items):
            self._add_items(value)
        elif sp.issparse(value):
            self._add_object(compressed(value))
        else:
            self._text.append(to_json(value).encode())

    def _add_object(self, fields: Mapping[Any, Any]) -> None:
        self._text.append(b"{")
        separator = ""
        for name, value in fields.items():
            if value is not None:
                self._text.append(f"{separator}{to_json(key_of(name))}:".encode())
                self._add(value)
                separator = ","
        self._text.append(b"}")

    def _add_items(self, items: "Items") -> None:
        self._text.append(b"[")
        for index, item in enumerate(items):
            self._text.append(b"," if index else b"")
            self._add(item)
        self._text.append(b"]")

    def _add_array(self, array: NDArray[Any]) -> None:
        if not array.size:
            self._text.append(b"[]")
            return
        wire_type = WIRE_TYPES.get(array.dtype.str[1:], "<f8")
        data = np.ascontiguousarray(array, wire_type).data.cast("B")
        shape = str(list(array.shape)).encode()
        self._text.append(b'{"shape":%b,"dtype":"%b","base64":"' % (shape, WIRE_NAMES[wire_type]))
        if len(data) <= PIECE:
            self._text.append(binascii.b2a_base64(data, newline=False))
        else:
            self._end_text()
            self._parts.append(data)
        self._text.append(b'"}')


class Items(list[Any]):
    """A list whose items hold arrays to pack. Other lists go to the json module whole."""
