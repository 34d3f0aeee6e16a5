"""Writes svm_reference.json: small random data sets, and what scikit-learn makes of them.

The tests read that file and do not need scikit-learn. Run this with a Python that has it.
"""

import itertools
import json
from pathlib import Path

import numpy as np
import sklearn
from sklearn import svm
from sklearn.metrics import accuracy_score, r2_score
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ROWS = 40
KERNELS = [
    {},
    {"kernel": "linear"},
    {"kernel": "poly", "degree": 2, "coef0": 1, "gamma": 0.3},
    {"kernel": "sigmoid", "coef0": -0.5, "gamma": 0.05},
    {"kernel": "precomputed"},
]
WEIGHTS = {"sample_weight": [0.5 + (row % 4) * 0.75 for row in range(ROWS)]}
FITS = {
    "two_classes": [
        *KERNELS,
        {"gamma": "auto", "C": 10},
        {"kernel": "poly"},
        {"nu": 0.43},
        {"nu": 0.61, "kernel": "linear"},
        {"class_weight": "balanced"},
        {"class_weight": {1: 3}},
        {"scale": True},
        WEIGHTS,
    ],
    "four_classes": [
        *KERNELS,
        {"nu": 0.37},
        {"class_weight": "balanced", "C": 3},
        {"class_weight": {0: 0.5, 2: 4}} | WEIGHTS,
        {"scale": True, "kernel": "linear"},
    ],
    "regression": [
        *KERNELS,
        {"C": 10, "epsilon": 0.3},
        {"epsilon": 0},
        {"nu": 0.43, "C": 2},
        {"nu": 0.61, "kernel": "linear"},
        {"scale": True},
        WEIGHTS,
    ],
    "one_class": [*KERNELS, {"nu": 0.23}, {"nu": 0.33, "scale": True}, {"nu": 0.33} | WEIGHTS],
}
GRID = {"C": [0.3, 3, 30], "gamma": [0.05, 0.5]}


def make_sets():
    rng = np.random.default_rng(1)
    points = rng.normal(size=(ROWS + 6, 3)) * [1, 1.5, 0.7] + [1, 0.5, 1.5]
    points[rng.random(points.shape) < 0.15] = 0
    X, probes = np.split(points.round(2), [ROWS])
    noisy = X + 0.5 * rng.normal(size=X.shape)
    total = noisy[:, 0] + noisy[:, 1]
    high = noisy > np.median(noisy, axis=0)
    targets = {
        "two_classes": {"y": (total > np.quantile(total, 0.6)).astype(int)},
        "four_classes": {"y": high[:, 0] + 2 * high[:, 1]},
        "regression": {"type": "regression", "y": (np.sin(X[:, 0]) + noisy[:, 1] / 2).round(2)},
        "one_class": {"type": "one_class"},
    }
    return X, probes, targets


def estimator(kind, fields):
    own = {key: value for key, value in fields.items() if key not in ("scale", "sample_weight")}
    if kind == "one_class":
        return svm.OneClassSVM(tol=1e-10, **own)
    if kind == "regression":
        return (svm.NuSVR if "nu" in own else svm.SVR)(tol=1e-10, **own)
    return (svm.NuSVC if "nu" in own else svm.SVC)(tol=1e-10, decision_function_shape="ovo", **own)


def fit(X, probes, target, fields):
    if fields.get("scale"):
        scaler = StandardScaler().fit(X)
        X, probes = scaler.transform(X), scaler.transform(probes)
    if fields.get("kernel") == "precomputed":
        X, probes = (pairwise_kernels(rows, X, "laplacian", gamma=0.5) for rows in (X, probes))
    model = estimator(target.get("type"), fields)
    model.fit(X, target.get("y"), sample_weight=fields.get("sample_weight"))
    return {
        "fields": fields,
        "support": model.support_,
        "dual_coef": model.dual_coef_,
        "intercept": model.intercept_,
        "predictions": model.predict(probes),
        "decision_values": getattr(model, "decision_function", model.predict)(probes),
    }


def leave_one_out(X, target):
    """The one split on which any two implementations agree, with scaling inside each fold."""
    kind, y = target.get("type"), target["y"]
    score = r2_score if kind == "regression" else accuracy_score
    for C, gamma in itertools.product(*GRID.values()):
        steps = make_pipeline(StandardScaler(), estimator(kind, {"C": C, "gamma": gamma}))
        guesses = cross_val_predict(steps, X, y, cv=LeaveOneOut())
        yield {"C": C, "gamma": gamma, "score": score(y, guesses)}


def line(value):
    return json.dumps(value, default=lambda array: array.round(7).tolist())


def main():
    X, probes, targets = make_sets()
    single = {
        "about": f"Made by make_svm_reference.py with scikit-learn {sklearn.__version__}.",
        "X": X,
        "probes": probes,
        "targets": targets,
        "leave_one_out": {
            name: list(leave_one_out(X, targets[name])) for name in ("two_classes", "regression")
        },
    }
    fits = (
        {"target": name} | fit(X, probes, targets[name], fields)
        for name, variants in FITS.items()
        for fields in variants
    )
    members = [f'"{key}": {line(value)}' for key, value in single.items()]
    members.append('"fits": [\n    ' + ",\n    ".join(map(line, fits)) + "\n  ]")
    text = "{\n  " + ",\n  ".join(members) + "\n}\n"
    Path(__file__).with_name("svm_reference.json").write_text(text)


if __name__ == "__main__":
    main()
