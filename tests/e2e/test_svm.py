import json
from pathlib import Path

import numpy as np
import pytest
from client import packed

HERE = Path(__file__).parent
CASES = [HERE / "cases/textbook_svm.json", *sorted(HERE.glob("cases/svm_*.json"))]
REFERENCE = json.loads((HERE / "svm_reference.json").read_text())
LINE = {"X": [[-5], [3], [1], [7]], "y": ["no", "yes", "no", "yes"], "kernel": "linear"}


def triplets(matrix):
    rows, cols = np.nonzero(matrix)
    return {"shape": matrix.shape, "rows": rows, "cols": cols, "values": matrix[rows, cols]}


def predict(daemon, source, rows):
    return daemon.post("/svm/predict", source | {"X": rows, "decision_values": True})


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_known_cases(daemon, path):
    case = json.loads(path.read_text())
    expect = case["expect"]
    if expect["http"] != 200:
        problem = daemon.refusal("/svm/train", case["request"])
        assert problem["pointer"].startswith("/" + expect["mentions"])
        return
    reply = daemon.post("/svm/train", case["request"])
    tolerance = case["request"].get("options", {}).get("tolerance", 1e-3)
    assert reply["status"] == ("optimal" if reply["violation"] <= tolerance else "inaccurate")
    for source in ({"model": reply["model"]}, {"model_id": reply["model_id"]}):
        answer = predict(daemon, source, expect["predict"]["X"])
        assert answer["predictions"] == expect["predict"]["labels"]
    if "objective" in expect:
        assert reply["status"] == "optimal"
        assert reply["objective"] == pytest.approx(expect["objective"], rel=1e-7)
        assert reply["model"]["intercept"] == pytest.approx(expect["intercept"], rel=1e-4)


@pytest.mark.parametrize("fit", REFERENCE["fits"], ids=lambda fit: str(fit["parameters"]))
@pytest.mark.parametrize("form", [np.array, packed, triplets])
def test_agrees_with_scikit_learn(daemon, fit, form):
    data = {"X": form(np.array(REFERENCE["X"])), "y": REFERENCE["y"]}
    reply = daemon.post("/svm/train", data | fit["parameters"] | {"options": {"tolerance": 1e-8}})
    model = reply["model"]
    assert (reply["status"], reply["solver"]) == ("optimal", "interior_point")
    assert (model["support"], model["n_support"]) == (fit["support"], fit["n_support"])
    assert isinstance(model["support_vectors"], dict) == (form is triplets)
    # scikit-learn keeps kernel values in float32.
    np.testing.assert_allclose(model["dual_coef"], fit["dual_coef"], atol=1e-4)
    np.testing.assert_allclose(model["intercept"], fit["intercept"], atol=1e-4)
    for source in ({"model": model}, {"model_id": reply["model_id"]}):
        answer = predict(daemon, source, form(np.array(REFERENCE["probes"])))
        np.testing.assert_allclose(answer["decision_values"], fit["decision_values"], atol=1e-4)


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


def test_a_stored_model_outlives_the_daemon(start):
    first = start()
    reply = first.post("/svm/train", LINE | {"kernel": "rbf"})
    before = predict(first, {"model": reply["model"]}, [[0.1], [4]])
    first.kill()
    after = predict(start(), {"model_id": reply["model_id"]}, [[0.1], [4]])
    assert after["decision_values"] == before["decision_values"]


def test_store_and_return_model_can_be_turned_off(daemon):
    assert "model_id" not in daemon.post("/svm/train", LINE | {"store": False})
    assert "model" not in daemon.post("/svm/train", LINE | {"return_model": False})


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_model_without_support_vectors_still_predicts(daemon, kernel):
    reply = daemon.post("/svm/train", LINE | {"kernel": kernel, "options": {"time_limit": 1e-12}})
    assert (reply["status"], reply["model"]["n_support"]) == ("time_limit", [0, 0])
    for source in ({"model": reply["model"]}, {"model_id": reply["model_id"]}):
        assert predict(daemon, source, [[1]])["decision_values"] == [0]


@pytest.mark.parametrize(
    ("change", "pointer"),
    [
        ({"y": [1, 2, 1]}, "/y"),
        ({"y": [1, 2, 3, 1]}, "/y"),
        ({"y": "label"}, "/y"),
        ({"y": ["a", 1, "a", "b"]}, "/y/1"),
        ({"y": [1, 2, True, 2]}, "/y/2"),
        ({"y": [1, 2, 1, None]}, "/y/3"),
        ({"y": [2**53, 2**53 + 1] * 2}, "/y/0"),
        ({"X": None}, "/X"),
        ({"X": [[1e200], [1], [2], [3]]}, "/X"),
        ({"X": [[1e80], [1], [2], [3]], "kernel": "poly", "gamma": 1}, "/X"),
        ({"X": np.ones((10001, 1)), "y": np.arange(10001) % 2}, "/X"),
        ({"C": 0}, "/C"),
        ({"C": 1e200}, "/C"),
        ({"gamma": "wide"}, "/gamma"),
        ({"degree": 1000}, "/degree"),
        ({"kernel": "poly", "coef0": -1}, "/coef0"),
        ({"kernel": "sigmoid"}, "/kernel"),
        ({"type": "regression"}, "/type"),
        ({"solver": "decomposition"}, "/solver"),
        ({"probability": True}, "/probability"),
    ],
)
def test_training_refuses(daemon, change, pointer):
    assert daemon.refusal("/svm/train", LINE | change)["pointer"] == pointer


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "metric"},
        {"format_version": 2},
        {"gamma": -1},
        {"degree": 1000},
        {"classes": ["no", "no"]},
        {"n_support": [2]},
        {"n_support": [2, 1]},
        {"support": [0]},
        {"support_vectors": [[1, 2], [3, 4]]},
        {"dual_coef": [[1, 2, 3]]},
        {"dual_coef": None},
        {"intercept": [0, 1]},
    ],
)
def test_a_posted_model_is_checked(daemon, change):
    model = daemon.post("/svm/train", LINE | {"store": False})["model"]
    problem = daemon.refusal("/svm/predict", {"model": model | change, "X": [[1]]})
    assert problem["pointer"] == "/model/" + next(iter(change))


def test_prediction_refuses(daemon):
    reply = daemon.post("/svm/train", LINE | {"kernel": "poly"})
    stored = {"model_id": reply["model_id"], "X": [[1]]}
    assert daemon.refusal("/svm/predict", stored | {"X": [[1, 2]]})["pointer"] == "/X"
    assert "overflows" in daemon.refusal("/svm/predict", stored | {"X": [[1e200]]})["detail"]
    assert daemon.refusal("/svm/predict", stored | {"model": reply["model"]})["pointer"] == "/model"
    assert daemon.refusal("/svm/predict", {"X": [[1]]})["pointer"] == "/model_id"
    assert daemon.refusal("/svm/predict", stored | {"model_id": "0"}, 404)["pointer"] == "/model_id"
    assert "kind" in daemon.refusal("/metric/transform", stored)["detail"]
