"""The forms of a data set: a matrix, rows with named fields, a data frame, or a file."""

import os
import urllib.parse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .encoding import as_array, key_of, numbers

MEDIA_TYPES = {"csv": "text/csv", "libsvm": "text/x-libsvm"}
LIBSVM_SUFFIXES = {".libsvm", ".svm", ".svmlight"}


def is_file(data: Any) -> bool:
    return isinstance(data, str | bytes | os.PathLike)


class FileBody:
    """A file's bytes, which only the daemon interprets."""

    def __init__(self, source: Any, file_format: str | None) -> None:
        name = "" if isinstance(source, bytes) else os.fspath(source)
        self._content: bytes = source if isinstance(source, bytes) else Path(name).read_bytes()
        name = name.lower()
        self.headers = {"Content-Encoding": "gzip"} if name.endswith(".gz") else {}
        if file_format is None:
            suffix = Path(name.removesuffix(".gz")).suffix
            file_format = "libsvm" if suffix in LIBSVM_SUFFIXES else "csv"
        if file_format not in MEDIA_TYPES:
            raise ValueError(f'format must be "csv" or "libsvm", not {file_format!r}.')
        self.media_type = MEDIA_TYPES[file_format]
        self.size = len(self._content)

    def __iter__(self) -> Iterator[bytes]:
        yield self._content


def parameters(fields: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Lists take commas, and nested fields take dots."""
    for key, value in fields.items():
        name = prefix + key_of(key)
        if isinstance(value, Mapping) and value:
            yield from parameters(value, name + ".")
        elif isinstance(value, list | tuple | set | np.ndarray):
            yield name, ",".join(map(key_of, value))
        elif value is not None and value != {}:
            yield name, key_of(value)


def query(fields: Mapping[str, Any]) -> str:
    text = urllib.parse.urlencode(list(parameters(fields)), quote_via=urllib.parse.quote)
    return text and "?" + text


def cell(value: Any) -> Any:
    """None for each spelling of a missing value: NaN, NaT and pandas' NA."""
    try:
        return None if value != value else value
    except TypeError:  # NA is neither true nor false
        return None


def cells(column: Any) -> list[Any]:
    return [cell(value) for value in (column.to_list() if hasattr(column, "to_list") else column)]


def rows_of_columns(frame: Any, labels: list[Any]) -> list[dict[str, Any]]:
    names = list(map(str, labels))
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise ValueError(f"Two columns are named {repeated!r}. Rename or drop one.")
    rows = zip(*(cells(frame[label]) for label in labels), strict=True)
    return [dict(zip(names, row, strict=True)) for row in rows]


def samples(data: Any) -> Any:
    """A table as a list of rows, and a matrix as it is."""
    if hasattr(data, "columns"):
        return rows_of_columns(data, list(data.columns))
    if isinstance(data, np.ndarray) and data.dtype.names:
        return rows_of_columns(np.atleast_1d(data), list(data.dtype.names))
    if hasattr(data, "to_dict") and all(isinstance(name, str) for name in data.to_dict()):
        data = data.to_dict()  # one row of a frame
    if isinstance(data, Mapping) and not hasattr(data, "tocsr"):
        if data and all(np.ndim(value) == 1 for value in data.values()):
            return rows_of_columns(data, list(data))
        data = [data]
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        return [{str(name): cell(value) for name, value in row.items()} for row in data]
    return numbers(data)


def labels(y: Any) -> Any:
    y = as_array(y)
    if isinstance(y, np.ndarray) and y.dtype.kind not in "iu":
        has_numbers = y.dtype.kind == "f" and not np.isnan(y).any()
        return y if has_numbers else cells((y[:, 0] if y.shape[1:] == (1,) else y).tolist())
    return y
