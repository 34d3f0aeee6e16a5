"""Models, stored and posted whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from svm_check import LINE, PROBES, REFERENCE, X, predict, problem, triplets

HERE = Path(__file__).parent


@pytest.mark.parametrize("target", REFERENCE["targets"])
def test_a_stored_model_outlives_the_daemon(start, target):
    first = start()
    fields = {"scale": True, "probability": target.endswith("classes")}
    reply = first.post("/svm/train", problem(target) | fields)
    before = predict(first, reply, PROBES)
    first.kill()
    second = start()
    assert predict(second, reply, PROBES) == before
    assert second.get("/models/" + reply["model_id"])["model"] == reply["model"]


def test_the_first_format_still_opens(start, tmp_path):
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data/convexd.sqlite3")) as store:
        for script in ("store_version_2.sql", "store_svm_version_1.sql"):
            store.executescript((HERE / script).read_text())
    daemon = start()
    [entry] = daemon.get("/models?kind=svm")["models"]
    trained = {"model_id": entry["id"], "model": daemon.get("/models/" + entry["id"])["model"]}
    answer = predict(daemon, trained, [[0], [4]])
    assert answer["predictions"] == ["no", "yes"]
    assert answer["decision_values"] == pytest.approx([-2, 2])


def test_store_and_return_model_can_be_turned_off(daemon):
    assert "model_id" not in daemon.post("/svm/train", LINE | {"store": False})
    assert "model" not in daemon.post("/svm/train", LINE | {"return_model": False})


@pytest.mark.parametrize("kernel", ["linear", "rbf", "precomputed"])
@pytest.mark.parametrize("form", [lambda rows: rows, triplets], ids=["dense", "sparse"])
def test_a_regression_without_support_vectors_predicts_a_constant(daemon, kernel, form):
    rows = form(X @ X.T if kernel == "precomputed" else X)
    request = problem("regression") | {"X": rows, "kernel": kernel, "epsilon": 100}
    reply = daemon.post("/svm/train", request)
    assert (reply["status"], reply["model"].get("support", [])) == ("optimal", [])
    middle = (min(request["y"]) + max(request["y"])) / 2
    assert predict(daemon, reply, rows)["predictions"] == pytest.approx([middle] * len(X))


@pytest.mark.parametrize(("target", "classes"), [("two_classes", 2), ("four_classes", 4)])
def test_a_classifier_without_support_vectors_still_predicts(daemon, target, classes):
    reply = daemon.post("/svm/train", problem(target) | {"options": {"time_limit": 1e-12}})
    assert (reply["status"], reply["model"]["n_support"]) == ("time_limit", [0] * classes)
    assert predict(daemon, reply, PROBES)["decision_values"][0] in (0, [0] * 6)


def assert_refused(daemon, request, change):
    model = daemon.post("/svm/train", request | {"store": False})["model"]
    row = [1] * model["n_features"]
    refusal = daemon.refusal("/svm/predict", {"model": model | change, "X": row})
    assert refusal["pointer"].split("/")[:3] == ["", "model", next(iter(change))]


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "metric"},
        {"format_version": 4},
        {"type": "ranking"},
        {"gamma": -1},
        {"degree": 1000},
        {"classes": None},
        {"classes": ["no"], "n_support": [2]},
        {"classes": ["no", "no"]},
        {"classes": ["no", "yes"], "type": "regression"},
        {"n_support": None},
        {"n_support": [2]},
        {"n_support": [2, 1]},
        {"n_support": [2**31 - 1] * 2},
        {"support": [0]},
        {"support_vectors": [[1, 2]] * 4},
        {"support_vectors": [[1]] * 4, "kernel": "precomputed", "support": [0] * 4},
        {"dual_coef": [[1, 2, 3]]},
        {"dual_coef": [[1, 2], [3, 4]]},
        {"dual_coef": None},
        {"intercept": [0, 1]},
        {"probability_a": [1, 2]},
        {"probability_b": None},
        {"offset": [0, 0]},
        {"offset": None},
        {"spread": [1, 1]},
        {"spread": [0]},
    ],
    ids=str,
)
def test_a_posted_classifier_is_checked(daemon, change):
    assert_refused(daemon, LINE | {"scale": True, "probability": True}, change)


@pytest.mark.parametrize(
    "change",
    [{"support": None}, {"support": [0]}, {"support": [0, 2]}, {"n_support": [2]}],
    ids=str,
)
def test_a_posted_precomputed_regression_is_checked(daemon, change):
    request = {"X": [[1, 0], [0, 1]], "y": [0, 1], "type": "regression", "kernel": "precomputed"}
    assert_refused(daemon, request, change)
