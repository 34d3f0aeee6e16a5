"""Data and helpers that the tests of support vector machines share."""

import json
from pathlib import Path

import numpy as np

REFERENCE = json.loads(Path(__file__).with_name("svm_reference.json").read_text())
X, PROBES = np.array(REFERENCE["X"]), np.array(REFERENCE["probes"])
LINE = {"X": [[-5], [3], [1], [7]], "y": ["no", "yes", "no", "yes"], "kernel": "linear"}
EXACT = {"options": {"tolerance": 1e-8}}


def problem(target):
    """A training request on the reference rows."""
    return {"X": X} | REFERENCE["targets"][target]


def blobs(rows, classes, seed=0):
    """Overlapping clouds around the points of a circle."""
    y = np.arange(rows) % classes
    angles = 2 * np.pi * y / classes
    centres = 1.5 * np.c_[np.cos(angles), np.sin(angles)]
    return {"X": centres + np.random.default_rng(seed).normal(size=(rows, 2)), "y": y}


def triplets(matrix):
    rows, cols = np.nonzero(matrix)
    return {"shape": matrix.shape, "rows": rows, "cols": cols, "values": matrix[rows, cols]}


def predict(daemon, trained, rows):
    """The answer of a new model, which must be the same stored and posted whole."""
    stored, posted = (
        daemon.post("/svm/predict", {key: trained[key], "X": rows, "decision_values": True})
        for key in ("model_id", "model")
    )
    del stored["timing"], posted["timing"]
    assert stored == posted
    return stored
