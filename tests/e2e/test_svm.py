"""Known cases, labels, and what is refused or warned of."""

import json
from pathlib import Path

import numpy as np
import pytest
from svm_check import LINE, PROBES, blobs, predict, problem

HERE = Path(__file__).parent
CASES = [HERE / "cases/textbook_svm.json", *sorted(HERE.glob("cases/svm_*.json"))]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_known_cases(daemon, path):
    case = json.loads(path.read_text())
    expect = case["expect"]
    if expect["http"] != 200:
        refusal = daemon.refusal("/svm/train", case["request"])
        assert refusal["pointer"].startswith("/" + expect["mentions"])
        return
    reply = daemon.post("/svm/train", case["request"])
    tolerance = case["request"].get("options", {}).get("tolerance", 1e-3)
    assert reply["status"] == ("optimal" if reply["violation"] <= tolerance else "inaccurate")
    answer = predict(daemon, reply, expect["predict"]["X"])
    assert answer["predictions"] == expect["predict"]["labels"]
    if "decision_values" in expect["predict"]:
        values = expect["predict"]["decision_values"]
        assert answer["decision_values"] == pytest.approx(values, abs=1e-5 * max(map(abs, values)))
    if "support_count" in expect:
        assert len(reply["model"]["support"]) in expect["support_count"]
    if "objective" in expect:
        assert reply["status"] == "optimal"
        assert reply["objective"] == pytest.approx(expect["objective"], rel=1e-7)
        assert reply["model"]["intercept"] == pytest.approx(expect["intercept"], rel=1e-4)


@pytest.mark.parametrize(
    "classes", [[-1, 1], [7.25, 7.5], [False, True], ["01", "1"], ["", "Größe"], ["é", "要確認"]]
)
def test_labels_return_as_sent(daemon, classes):
    first, second = classes
    for y in ([second, first] * 2, [[second], [first]] * 2):
        reply = daemon.post("/svm/train", LINE | {"y": y})
        answer = daemon.post("/svm/predict", {"model_id": reply["model_id"], "X": [[9], [-9]]})
        assert repr(reply["model"]["classes"]) == repr(answer["predictions"]) == repr(classes)
        assert "decision_values" not in answer


def test_a_regression_takes_numbers_too_large_for_labels(daemon):
    request = LINE | {"type": "regression", "y": [-5e17, 3e17, 1e17, 7e17], "C": 1e18}
    reply = daemon.post("/svm/train", request | {"epsilon": 1e12})
    assert predict(daemon, reply, [[2]])["predictions"] == pytest.approx([2e17], rel=1e-4)


def test_a_flat_array_is_one_row_to_predict(daemon):
    reply = daemon.post("/svm/train", problem("four_classes"))
    answer = predict(daemon, reply, PROBES[0])
    assert answer == predict(daemon, reply, PROBES[:1])
    assert np.shape(answer["decision_values"]) == (1, 6)
    assert answer["classes"] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("change", "pointer"),
    [
        ({"y": [1, 2, 1]}, "/y"),
        ({"y": "label"}, "/y"),
        ({"y": ["a", 1, "a", "b"]}, "/y/1"),
        ({"y": [1, 2, True, 2]}, "/y/2"),
        ({"y": [1, 2, 1, None]}, "/y/3"),
        ({"y": [2**53, 2**53 + 1] * 2}, "/y/0"),
        ({"X": None}, "/X"),
        ({"X": [[1e200], [1], [2], [3]]}, "/X"),
        ({"X": [[1e80], [1], [2], [3]], "kernel": "poly", "gamma": 1}, "/X"),
        ({"C": 0}, "/C"),
        ({"C": 1e200}, "/C"),
        ({"gamma": "wide"}, "/gamma"),
        ({"degree": 1000}, "/degree"),
        ({"kernel": "poly", "coef0": -1, "solver": "interior_point"}, "/solver"),
        ({"kernel": "cubic"}, "/kernel"),
        ({"kernel": "sigmoid", "solver": "interior_point"}, "/solver"),
        ({"kernel": "precomputed"}, "/X"),
        ({"kernel": "precomputed", "X": np.eye(4), "scale": True}, "/scale"),
        ({"y": None}, "/y"),
        ({"y": ["no"] * 4}, "/y"),
        ({"X": [[1], [2], [3, 4], [5]]}, "/X/2"),
        ({"type": "regression"}, "/y"),
        ({"type": "regression", "y": None}, "/y"),
        ({"type": "regression", "y": [1, 2, 3]}, "/y"),
        ({"type": "regression", "y": [1, 2, 3, 4], "epsilon": -1}, "/epsilon"),
        ({"type": "one_class", "y": None, "X": [1, 2, 3]}, "/X"),
        ({"type": "regression", "y": [1, 2, 3, 1e70]}, "/y"),
        ({"X": np.arange(1001)[:, None], "y": np.arange(1001)}, "/y"),
        ({"X": [[1e200], [1], [2], [3]], "kernel": "rbf"}, "/X"),
        ({"X": np.tri(4), "kernel": "precomputed"}, "/X"),
        ({"X": [[0], [0], [1], [1]], "nu": 0.5}, "/nu"),
        ({"nu": 0}, "/nu"),
        ({"nu": 1.5}, "/nu"),
        ({"nu": 1e-310, "solver": "decomposition"}, "/nu"),
        ({"nu": 0.9, "y": [0, 0, 0, 1]}, "/nu"),
    ],
)
def test_training_refuses(daemon, change, pointer):
    assert daemon.refusal("/svm/train", LINE | change)["pointer"] == pointer


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("y", {"type": "one_class"}),
        ("C", {"C": 2, "nu": 0.5}),
        ("C", {"C": 2, "type": "one_class", "y": None}),
        ("C", {"C": 2, "tune": {"C": [1, 3]}}),
        ("epsilon", {"epsilon": 0.2}),
        ("epsilon", {"epsilon": 0.2, "type": "regression", "nu": 0.5}),
        ("gamma", {"gamma": 2, "kernel": "linear"}),
        ("gamma", {"gamma": 2, "tune": {"gamma": [1, 3]}}),
        ("degree", {"degree": 2}),
        ("coef0", {"coef0": 1}),
    ],
)
def test_a_field_without_effect_draws_a_warning(daemon, field, change):
    request = blobs(60, 2) | change
    [warning] = daemon.post("/svm/train", request)["warnings"]
    assert warning.startswith(f"{field} has no effect")
    assert daemon.post("/svm/train", request | {field: None})["warnings"] == []


def test_a_model_that_always_gives_one_class_draws_a_warning(daemon):
    request = blobs(100, 2) | {"y": np.arange(100) % 10 == 0, "C": 0.01}
    reply = daemon.post("/svm/train", request)
    assert set(predict(daemon, reply, request["X"])["predictions"]) == {False}
    [warning] = reply["warnings"]
    assert "class" in warning


def test_prediction_refuses(daemon):
    reply = daemon.post("/svm/train", LINE | {"kernel": "poly"})
    stored = {"model_id": reply["model_id"], "X": [[1]]}
    assert daemon.refusal("/svm/predict", stored | {"X": [[1, 2]]})["pointer"] == "/X"
    assert "overflows" in daemon.refusal("/svm/predict", stored | {"X": [[1e200]]})["detail"]
    assert daemon.refusal("/svm/predict", stored | {"model": reply["model"]})["pointer"] == "/model"
    assert daemon.refusal("/svm/predict", {"X": [[1]]})["pointer"] == "/model_id"
    assert daemon.refusal("/svm/predict", stored | {"model_id": "0"}, 404)["pointer"] == "/model_id"
    assert "kind" in daemon.refusal("/metric/transform", stored)["detail"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"y": np.arange(60)}, "label of their own"),
        ({"y": np.r_[[0] * 56, 1, 1, 2, 2], "C": 1e-3}, "one class for every"),
    ],
)
def test_a_useless_model_draws_a_warning(daemon, change, words):
    assert words in " ".join(daemon.post("/svm/train", blobs(60, 2) | change)["warnings"])
