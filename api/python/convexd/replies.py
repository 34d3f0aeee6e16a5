"""Replies: the daemon's JSON, with arrays as NumPy's and SciPy's.

The types name the main fields. A field is there when api/openapi.json says so."""

import binascii
from typing import Any, Literal, TypedDict

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Json = dict[str, Any]
Floats = NDArray[np.float64]
Status = Literal[
    "optimal", "infeasible", "unbounded", "inaccurate", "time_limit", "iteration_limit"
]


class Reply(TypedDict):
    warnings: list[str]
    timing: dict[str, float]


class Outcome(Reply):
    status: Status
    iterations: int


class Solution(Outcome, total=False):
    x: Floats
    s: Floats
    y: Floats
    z: Floats
    z_lb: Floats
    z_ub: Floats
    objective: float
    dual_objective: float
    residuals: dict[str, float]
    certificate: dict[str, Floats]
    conflict: list[Json]
    repair: dict[str, float]
    history: list[dict[str, float]]
    model_id: str


class Batch(Reply):
    results: list[Solution]
    iterations: int


class Learned(Outcome, total=False):
    objective: float
    model_id: str
    model: Json
    table: Json


class Svm(Learned, total=False):
    solver: str
    violation: float
    tuning: Json


class Metric(Learned, total=False):
    lower_bound: float
    triplets: int
    accuracy_before: float
    accuracy_after: float


class Prediction(Reply, total=False):
    predictions: NDArray[Any]
    classes: NDArray[Any]
    probabilities: Floats
    decision_values: Floats


class Transformed(Reply):
    X: Floats


NO_BOUND = {"s": np.inf, "h": np.inf, "ub": np.inf, "lb": -np.inf}  # what null means
FLOATS = {
    *NO_BOUND,
    *("x", "y", "z", "z_lb", "z_ub", "P", "q", "G", "A", "b"),
    *("support_vectors", "dual_coef", "intercept", "probabilities", "decision_values", "X", "L"),
}
AS_SENT = {"predictions", "classes", "support", "n_support"}  # labels and indices
NESTED = {"certificate", "model"}


def array_of(value: Any, dtype: type | None = None) -> Any:
    if not isinstance(value, dict):
        return np.array(value, dtype)
    if "base64" in value:
        wire_type = np.dtype(value["dtype"]).newbyteorder("<")
        entries = np.frombuffer(binascii.a2b_base64(value["base64"]), wire_type)
        return entries.reshape(value.get("shape", -1)).astype(dtype or value["dtype"])
    entries, shape = array_of(value.get("values", []), float), tuple(value["shape"])
    if "format" not in value:
        rows, cols = (array_of(value.get(name, []), int) for name in ("rows", "cols"))
        return sp.csr_array((entries, (rows, cols)), shape)
    indices, starts = (array_of(value.get(name, []), int) for name in ("indices", "indptr"))
    make = sp.csr_array if value["format"] == "csr" else sp.csc_array
    return make((entries, indices, starts), shape)


def labels_of(value: Any) -> Any:
    """Whole numbers are integers, whether they came packed or as text."""
    labels = array_of(value)
    is_whole = labels.dtype.kind == "f" and np.all((labels % 1 == 0) & (abs(labels) <= 2**53))
    return labels.astype(int) if is_whole else labels


def decode(reply: Json) -> Any:
    """Replaces the arrays of any route's reply, in place."""
    for name, value in reply.items():
        if name in FLOATS:
            reply[name] = array = array_of(value, float)
            if name in NO_BOUND:
                array[np.isnan(array)] = NO_BOUND[name]
        elif name in AS_SENT:
            reply[name] = labels_of(value)
        elif name in NESTED:
            decode(value)
        elif name == "results":
            for result in value:
                decode(result)
    return reply
