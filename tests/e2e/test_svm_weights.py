import numpy as np
import pytest
from numpy.testing import assert_allclose
from svm_check import EXACT, LINE, PROBES, REFERENCE, X, predict, problem


def without_rows(request, kept):
    return request | {key: np.array(request[key])[kept] for key in ("X", "y") if key in request}


def assert_same_as_deleting(daemon, request, weights, kept):
    weighted = daemon.post("/svm/train", request | weights | EXACT)
    deleted = daemon.post("/svm/train", without_rows(request, kept) | EXACT)
    assert weighted["model"]["support"] == kept[deleted["model"]["support"]].tolist()
    assert weighted["objective"] == pytest.approx(deleted["objective"], rel=1e-7)
    got, expected = (predict(daemon, reply, PROBES) for reply in (weighted, deleted))
    assert_allclose(got["decision_values"], expected["decision_values"], atol=1e-6)
    assert_allclose(got["predictions"], expected["predictions"], atol=1e-6)
    return weighted["model"]


@pytest.mark.parametrize("target", REFERENCE["targets"])
@pytest.mark.parametrize("fields", [{}, {"scale": True}, {"nu": 0.33}], ids=str)
def test_a_row_of_weight_zero_is_absent_but_keeps_its_number(daemon, target, fields):
    weights = np.sign(np.arange(len(X)) % 5)
    request = problem(target) | fields
    assert_same_as_deleting(daemon, request, {"sample_weight": weights}, np.flatnonzero(weights))


@pytest.mark.parametrize("field", ["sample_weight", "class_weight"])
def test_a_class_without_weight_leaves_the_model(daemon, field):
    request = problem("four_classes")
    present = np.array(request["y"]) != 1
    weights = {field: present.astype(int) if field == "sample_weight" else {"1": 0}}
    model = assert_same_as_deleting(daemon, request, weights, np.flatnonzero(present))
    assert model["classes"] == [0, 2, 3]


def test_a_weight_of_two_is_a_repeated_row(daemon):
    request = problem("two_classes") | {"gamma": 0.5} | EXACT
    counts = 1 + np.arange(len(X)) % 2
    weighted = daemon.post("/svm/train", request | {"sample_weight": counts})
    repeated = daemon.post("/svm/train", without_rows(request, np.arange(len(X)).repeat(counts)))
    assert weighted["objective"] == pytest.approx(repeated["objective"], rel=1e-7)


@pytest.mark.parametrize(
    ("classes", "key"),
    [
        (["a", "b/c"], "b/c"),
        (["01", "1"], "1"),
        ([-1, 1], "1.0"),
        ([-7, -0.25], "-0.25"),
        ([False, True], "true"),
        ([False, True], "True"),
    ],
)
def test_class_weight_finds_labels_of_any_kind(daemon, classes, key):
    request = problem("two_classes") | EXACT
    second = np.array(request["y"])
    by_row = daemon.post("/svm/train", request | {"sample_weight": 1 + 2 * second})
    y = [classes[place] for place in second]
    by_class = daemon.post("/svm/train", request | {"y": y, "class_weight": {key: 3}})
    assert by_class["objective"] == pytest.approx(by_row["objective"], rel=1e-9)


@pytest.mark.parametrize(
    ("change", "pointer"),
    [
        ({"class_weight": "even"}, "/class_weight"),
        ({"class_weight": [1, 2]}, "/class_weight"),
        ({"class_weight": {"Yes": 2}}, "/class_weight/Yes"),
        ({"class_weight": {"yes": -1}}, "/class_weight/yes"),
        ({"class_weight": {"yes": None}}, "/class_weight/yes"),
        ({"class_weight": {"yes": 2}, "y": [0, 1, 0, 1]}, "/class_weight/yes"),
        ({"class_weight": {"": 2}, "y": [0, 1, 0, 1]}, "/class_weight/"),
        ({"class_weight": {"NaN": 2}, "y": [0, 1, 0, 1]}, "/class_weight/NaN"),
        ({"class_weight": {"1": 2, "1.0": 3}, "y": [0, 1, 0, 1]}, "/class_weight/1.0"),
        ({"class_weight": "balanced", "type": "one_class"}, "/class_weight"),
        ({"sample_weight": [1, 1, 1]}, "/sample_weight"),
        ({"sample_weight": [1, 1, -1, 1]}, "/sample_weight/2"),
        ({"sample_weight": [0, 0, 0, 0]}, "/sample_weight"),
    ],
)
def test_weights_are_checked(daemon, change, pointer):
    assert daemon.refusal("/svm/train", LINE | change)["pointer"] == pointer


@pytest.mark.parametrize("change", [{"sample_weight": [1, 0, 1, 0]}, {"class_weight": {"no": 0}}])
def test_weights_must_leave_two_classes(daemon, change):
    assert "weight" in daemon.refusal("/svm/train", LINE | change)["detail"]


@pytest.mark.parametrize("kind", ["classification", "regression"])
def test_tuning_scores_each_row_by_its_weight(daemon, kind):
    rng = np.random.default_rng(0)
    rows, weights = rng.normal(size=(24, 2)), rng.uniform(0.2, 5, 24)
    y = rows[:, 0] + rng.normal(size=24)
    request = {"X": rows, "y": y, "sample_weight": weights, "type": kind, "C": 1, "gamma": 0.5}
    if kind == "classification":
        y = (y > 0).astype(int)
        request |= {"y": y, "class_weight": {"1": 3}}
    held_out = np.zeros(len(y))
    for i in range(len(y)):
        without = request | EXACT | {"sample_weight": weights * (np.arange(len(y)) != i)}
        [held_out[i]] = predict(daemon, daemon.post("/svm/train", without), rows[[i]])[
            "predictions"
        ]
    tuning = daemon.post("/svm/train", request | EXACT | {"tune": {"folds": len(y)}})["tuning"]
    if kind == "classification":
        weights = weights * (1 + 2 * y)
        score = np.average(held_out == y, weights=weights)
        assert tuning["baseline"] == pytest.approx(np.bincount(y, weights).max() / weights.sum())
    else:
        mean = np.average(y, weights=weights)
        score = 1 - weights @ (y - held_out) ** 2 / (weights @ (y - mean) ** 2)
    assert tuning["best"]["score"] == pytest.approx(score, abs=1e-4)


def test_tuning_with_balanced_classes_does_not_reward_ignoring_the_rare_one(daemon):
    y = (np.arange(200) < 10).astype(int)
    rows = np.random.default_rng(1).normal(size=(200, 2)) + y[:, None]
    reply = daemon.post("/svm/train", {"X": rows, "y": y, "class_weight": "balanced", "tune": True})
    assert reply["tuning"]["baseline"] == pytest.approx(0.5)
    assert np.mean(predict(daemon, reply, rows[:10])["predictions"]) >= 0.6
