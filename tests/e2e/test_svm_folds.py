"""What training learns by cross-validation: probabilities, and the choice of C and gamma."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from svm_check import EXACT, LINE, blobs, predict, problem

GRID = {"C": [0.01, 1, 100], "gamma": [0.1, 100], "folds": 4}


def points_of(tuning):
    return sorted((score.get("C"), score.get("gamma")) for score in tuning["scores"])


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("fields", [{}, {"kernel": "linear"}, {"nu": 0.7}], ids=str)
def test_probabilities_sum_to_one_and_name_the_prediction(daemon, classes, fields):
    data, unseen = blobs(300, classes), blobs(2000, classes, seed=1)
    names = np.array(list("edcba"))
    reply = daemon.post("/svm/train", data | fields | {"y": names[data["y"]], "probability": True})
    answer = predict(daemon, reply, unseen["X"])
    probabilities = np.array(answer["probabilities"])
    assert answer["classes"] == reply["model"]["classes"] == sorted(names[:classes])
    assert probabilities.min() >= 0
    assert_allclose(probabilities.sum(axis=1), 1, atol=1e-12)
    assert answer["predictions"] == [answer["classes"][k] for k in probabilities.argmax(axis=1)]
    accuracy = np.mean(answer["predictions"] == names[unseen["y"]])
    assert accuracy > 1 / classes + 0.3
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.08)


def test_two_class_probabilities_follow_the_stored_sigmoid(daemon):
    data = blobs(100, 2)
    reply = daemon.post("/svm/train", data | {"probability": True})
    [a], [b] = reply["model"]["probability_a"], reply["model"]["probability_b"]
    answer = predict(daemon, reply, data["X"])
    first = 1 / (1 + np.exp(-a * np.array(answer["decision_values"]) + b))
    assert_allclose(np.array(answer["probabilities"])[:, 0], first, atol=1e-6)


def test_probabilities_come_unasked_and_only_from_a_model_that_has_them(daemon):
    for probability in (True, False):
        reply = daemon.post("/svm/train", LINE | {"probability": probability})
        answer = daemon.post("/svm/predict", {"model_id": reply["model_id"], "X": [[0]]})
        assert ("probabilities" in answer) == ("classes" in answer) == probability


@pytest.mark.parametrize(
    ("fields", "key"), [({"probability": True}, "model"), ({"tune": GRID}, "tuning")]
)
def test_the_seed_decides_the_folds_whatever_the_threads(daemon, start, fields, key):
    request = blobs(200, 3) | fields
    first = daemon.post("/svm/train", request | {"seed": 7})[key]
    assert start("--threads", "1").post("/svm/train", request | {"seed": 7})[key] == first
    assert daemon.post("/svm/train", request | {"seed": 8})[key] != first


def test_tune_trains_with_the_best_point_of_the_grid(daemon):
    data = blobs(200, 3) | EXACT
    reply = daemon.post("/svm/train", data | {"tune": GRID})
    tuning, best = reply["tuning"], reply["tuning"]["best"]
    assert points_of(tuning) == list(itertools.product(GRID["C"], GRID["gamma"]))
    assert best in tuning["scores"]
    assert best["score"] == max(score["score"] for score in tuning["scores"])
    assert (tuning["folds"], tuning["baseline"]) == (4, pytest.approx(67 / 200))
    direct = daemon.post("/svm/train", data | {"C": best["C"], "gamma": best["gamma"]})
    assert "tuning" not in direct
    assert reply["model"]["gamma"] == best["gamma"] == 0.1
    assert reply["objective"] == pytest.approx(direct["objective"], rel=1e-7)


@pytest.mark.parametrize("target", ["two_classes", "regression"])
def test_the_default_grid_beats_guessing(daemon, target):
    tuning = daemon.post("/svm/train", problem(target) | {"tune": True})["tuning"]
    assert tuning["folds"] == 5
    assert all(len(set(values)) > 1 for values in zip(*points_of(tuning), strict=True))
    assert tuning["best"]["score"] > tuning["baseline"] + 0.1


@pytest.mark.parametrize(("held", "free"), [("C", "gamma"), ("gamma", "C")])
def test_a_given_number_holds_while_the_other_is_tuned(daemon, held, free):
    reply = daemon.post("/svm/train", blobs(60, 2) | {held: 0.7, "tune": True})
    assert {score[held] for score in reply["tuning"]["scores"]} == {0.7}
    assert len({score[free] for score in reply["tuning"]["scores"]}) > 1


@pytest.mark.parametrize(("fields", "tuned"), [({"kernel": "linear"}, "C"), ({"nu": 0.5}, "gamma")])
def test_only_what_has_an_effect_is_tuned(daemon, fields, tuned):
    tuning = daemon.post("/svm/train", blobs(60, 2) | fields | {"tune": True})["tuning"]
    assert all(score.keys() == {tuned, "score"} for score in [*tuning["scores"], tuning["best"]])


def test_tune_keeps_to_the_time_limit(daemon):
    reply = daemon.post(
        "/svm/train", blobs(200, 2) | {"tune": GRID, "options": {"time_limit": 1e-9}}
    )
    assert reply["status"] == "time_limit"
    assert None in [score["score"] for score in reply["tuning"]["scores"]]
    assert len(predict(daemon, reply, [0, 0])["predictions"]) == 1


@pytest.mark.parametrize(
    ("change", "pointer"),
    [
        ({"tune": "yes"}, "/tune"),
        ({"tune": {"degree": [2]}}, "/tune/degree"),
        ({"tune": {"folds": 1}}, "/tune/folds"),
        ({"tune": {"folds": 61}}, "/tune/folds"),
        ({"tune": {"C": [1, 0]}}, "/tune/C"),
        ({"tune": {"gamma": [-1]}}, "/tune/gamma"),
        ({"tune": {"gamma": [1, 2]}, "kernel": "linear"}, "/tune/gamma"),
        ({"tune": {"C": [1, 2]}, "nu": 0.5}, "/tune/C"),
        ({"tune": True, "type": "one_class"}, "/tune"),
        ({"probability": True, "type": "regression"}, "/probability"),
        ({"seed": -1}, "/seed"),
    ],
)
def test_refusals(daemon, change, pointer):
    assert daemon.refusal("/svm/train", blobs(60, 2) | change)["pointer"].startswith(pointer)
