"""The data sets for support vector machines, and the peers that are timed on them."""

import json
import lzma
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
import sklearn.svm
from sklearn.datasets import load_svmlight_files

from .daemon import Json

DENSE_FROM = 0.2  # the share of nonzeros from which a set is sent dense


@dataclass
class DataSet:
    name: str
    entry: Json  # of index.json: the parameters, LIBSVM's results and the fastest peers
    X: Any
    y: Any
    X_test: Any
    y_test: Any

    @property
    def parameters(self) -> Json:
        return {key: self.entry[key] for key in ("C", "gamma", "epsilon") if key in self.entry}

    @property
    def is_regression(self) -> bool:
        return bool(self.entry["task"] == "regression")

    def request(self, **fields: Any) -> Json:
        data = {"X": self.X, "y": self.y, "type": self.entry["task"]}
        return {**data, "return_model": False, **fields}

    def score(self, predictions: Any) -> float:
        """Accuracy, or R^2, on the test rows."""
        if self.is_regression:
            return float(1 - np.mean((predictions - self.y_test) ** 2) / self.y_test.var())
        return float(np.mean(predictions == self.y_test))


def data_sets(arguments: Namespace, *names: str) -> Iterator[DataSet]:
    """The named sets, or all, that --only lets through."""
    folder = arguments.data / "svm"
    index = json.loads((folder / "index.json").read_text())
    for name in filter(arguments.only.search, names or index):
        entry = index[name]
        with (
            lzma.open(folder / f"{name}.train.xz") as train,
            lzma.open(folder / f"{name}.test.xz") as test,
        ):
            X, y, X_test, y_test = load_svmlight_files(
                [train, test], n_features=entry["features"], zero_based=False
            )
        if entry["density"] > DENSE_FROM:
            X, X_test = X.toarray(), X_test.toarray()
        yield DataSet(name, entry, X, y, X_test, y_test)


def peer_matrix(peer: str, X: Any) -> Any:
    """X in the storage and precision of a peer named like onedal32-dense or libsvm-csr."""
    dtype = np.float32 if "32" in peer else np.float64
    if not peer.endswith("csr"):
        return (X.toarray() if sp.issparse(X) else X).astype(dtype)
    rows = sp.csr_matrix(X, dtype=dtype, copy=True)
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return rows


def peer_estimator(peer: str, data: DataSet) -> Any:
    module, extra = sklearn.svm, {}
    if peer.startswith("onedal"):
        from sklearnex import svm as onedal

        module, extra = onedal, {"n_jobs": 1}
    kind = module.SVR if data.is_regression else module.SVC
    return kind(cache_size=2000, **data.parameters, **extra)
