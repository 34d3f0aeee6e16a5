import json
from pathlib import Path

import numpy as np
import pytest
from client import packed

HERE = Path(__file__).parent
CASES = [HERE / "cases/textbook_metric.json", *sorted(HERE.glob("cases/metric_*.json"))]
PAIRS = {"groups": [[[0, 0], [0, 2]], [[1, 1], [1.5, 3]]]}


def objective(groups, metric, push=1, neighbors=None):
    total = 0
    for g, group in enumerate(groups):
        others = np.vstack(groups[:g] + groups[g + 1 :])
        for i, point in enumerate(np.array(group)):
            targets = group - point
            if neighbors:
                order = np.argsort(np.square(targets).sum(1), kind="stable")
                targets = targets[order[order != i][:neighbors]]
            near, far = (((u @ metric) * u).sum(1) for u in (targets, others - point))
            total += near.sum() + push * np.maximum(0, 1 + near[:, None] - far).sum()
    return total


def nearest_neighbour_accuracy(points, y):
    distances = np.square(points[:, None] - points).sum(2) + np.diag(np.full(len(y), np.inf))
    return np.mean(y[distances.argmin(1)] == y)


def clouds(seed, count, size, features):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(size, features)) + rng.normal(size=features) for _ in range(count)]


def assert_certified(reply, groups, push=1, neighbors=None):
    metric, factor = (np.array(reply["model"][key], float) for key in "AL")
    assert reply["status"] == "optimal"
    assert reply["objective"] == pytest.approx(objective(groups, metric, push, neighbors), rel=1e-9)
    assert 0 <= reply["objective"] - reply["lower_bound"] <= 1e-6 * max(1, reply["objective"])
    np.testing.assert_allclose(factor.T @ factor, metric, atol=1e-12 * abs(metric).max())
    assert not np.tril(factor, -1).any()
    assert factor.any(axis=1).sum() == reply["model"]["rank"]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_known_cases(daemon, path):
    case = json.loads(path.read_text())
    expect = case["expect"]
    reply = daemon.post("/metric/learn", case["request"])
    assert_certified(reply, case["request"]["groups"], neighbors=case["request"].get("neighbors"))
    assert reply["objective"] == pytest.approx(expect["objective"], rel=1e-6)
    assert reply["triplets"] == expect["triplets"]
    for key in expect.keys() & set("AL"):
        np.testing.assert_allclose(reply["model"][key], expect[key], atol=1e-6)


def test_labels_stand_for_groups(daemon):
    rng = np.random.default_rng(0)
    y = rng.choice(["red", "green", "blue"], 24)
    points = rng.normal(size=(24, 3)) + 2 * (y == "red")[:, None]
    groups = [points[y == label] for label in np.unique(y)]
    by_labels = daemon.post("/metric/learn", {"X": points, "y": y, "push": 0.3})
    by_groups = daemon.post("/metric/learn", {"groups": list(map(packed, groups)), "push": 0.3})
    assert_certified(by_labels, groups, push=0.3)
    assert by_labels["model"] == by_groups["model"]


def test_a_long_approach_is_not_taken_for_a_stall(daemon):
    """With well separated groups, the objective falls along with the gap for many iterations."""
    for seed in range(4):
        rng = np.random.default_rng(seed)
        groups = [rng.normal(size=(20, 6)) + 2 * rng.normal(size=6) for _ in range(3)]
        assert_certified(daemon.post("/metric/learn", {"groups": groups}), groups)


@pytest.mark.parametrize("push", [1e-3, 1, 1e3])
@pytest.mark.parametrize("neighbors", [None, 3])
def test_millions_of_triplets_are_certified(daemon, neighbors, push):
    groups = clouds(1, 3, 350, 5)
    reply = daemon.post("/metric/learn", {"groups": groups, "neighbors": neighbors, "push": push})
    assert_certified(reply, groups, push, neighbors)
    assert reply["triplets"] == 1050 * (neighbors or 350) * 700


DISTORTIONS = {
    "binary": lambda points, _: np.sign(points),
    "whole": lambda points, _: points.round(),
    "skewed": lambda points, _: np.exp(points),
    "far apart": lambda points, group: points + 30 * group,
    "outlier": lambda points, group: np.vstack([points, points[:1] * (1 if group else 100)]),
}


@pytest.mark.parametrize("kind", DISTORTIONS)
def test_ties_and_uneven_distances_are_certified(daemon, kind):
    for seed in range(8):
        plain = clouds(seed, 2 + seed % 3, 15, 1 + seed // 2)
        groups = [DISTORTIONS[kind](points, group) for group, points in enumerate(plain)]
        request = {"groups": groups, "neighbors": 3 if seed % 2 else None}
        assert_certified(daemon.post("/metric/learn", request), **request)


@pytest.mark.parametrize(
    ("groups", "better"),
    [
        ([[[0]], [[1]], [[1e6]]], [[1]]),
        ([[[0], [1]], [[10], [11]], [[1e8], [1e8 + 1]]], [[0.0125]]),
        ([[[0, 0], [1e8, 1e8]], [[0, 1], [1e8, 1e8 + 1]]], [[1, -1], [-1, 1]]),
    ],
)
def test_a_faint_difference_gives_no_false_bound(daemon, groups, better):
    reply = daemon.post("/metric/learn", {"groups": groups})
    known = objective(groups, np.array(better))
    assert reply["lower_bound"] <= known
    if reply["status"] == "optimal":
        assert reply["objective"] <= known + 1e-6
    else:
        assert any("too small beside" in warning for warning in reply["warnings"])


@pytest.mark.parametrize(
    ("points", "accuracy"),
    [
        ([[0], [1], [3], [4], [5]], 0.6),
        ([[0, 0], [0, 1], [1e9, 0], [1e9, 5], [1e9, 6]], 0.8),
    ],
)
def test_accuracy_counts_a_tie_as_a_miss_at_any_scale(daemon, points, accuracy):
    reply = daemon.post("/metric/learn", {"X": points, "y": [0, 0, 0, 1, 1]})
    assert reply["accuracy_before"] == accuracy


def test_a_feature_that_names_each_of_many_groups_costs_nothing(daemon):
    rng = np.random.default_rng(2)
    groups = [np.c_[np.full(2, rng.normal()), rng.normal(size=2)] for _ in range(300)]
    reply = daemon.post("/metric/learn", {"groups": groups, "neighbors": 1})
    assert reply["status"] == "optimal"
    assert objective(groups, np.array(reply["model"]["A"]), neighbors=1) < 1e-6


def test_accuracy_is_reported_before_and_after(daemon):
    points, y = np.vstack(clouds(2, 3, 40, 3)) * [1, 1, 100], np.repeat(range(3), 40)
    reply = daemon.post("/metric/learn", {"X": points, "y": y, "neighbors": 2})
    mapped = points @ np.array(reply["model"]["L"]).T
    assert reply["accuracy_before"] == pytest.approx(nearest_neighbour_accuracy(points, y))
    assert reply["accuracy_after"] == pytest.approx(nearest_neighbour_accuracy(mapped, y))


def test_transform_applies_the_factor(daemon):
    reply = daemon.post("/metric/learn", PAIRS)
    points = np.array([[1.0, 2], [0, -3]])
    sparse = {"shape": [2, 2], "rows": [0, 0, 1], "cols": [0, 1, 1], "values": [1, 2, -3]}
    for source in ({"model": reply["model"]}, {"model_id": reply["model_id"]}):
        for sent in (points, sparse):
            mapped = daemon.post("/metric/transform", source | {"X": sent})["X"]
            np.testing.assert_allclose(mapped, points @ np.array(reply["model"]["L"]).T)
        assert daemon.refusal("/metric/transform", source | {"X": [[1]]})["pointer"] == "/X"


def test_components_are_the_leading_principal_directions(daemon):
    groups = clouds(0, 4, 20, 4)
    model = daemon.post("/metric/learn", {"groups": groups, "neighbors": 3})["model"]
    values, vectors = np.linalg.eigh(model["A"])
    request = {"model": model, "X": groups[0]}
    mapped = daemon.post("/metric/transform", request | {"components": 2})["X"]
    expected = groups[0] @ vectors[:, [3, 2]] * np.sqrt(values[[3, 2]])
    np.testing.assert_allclose(np.abs(mapped), np.abs(expected), atol=1e-9)
    problem = daemon.refusal("/metric/transform", request | {"components": 5})
    assert problem["pointer"] == "/components"


def test_store_and_return_model_can_be_turned_off(daemon):
    assert "model_id" not in daemon.post("/metric/learn", PAIRS | {"store": False})
    assert "model" not in daemon.post("/metric/learn", PAIRS | {"return_model": False})


@pytest.mark.parametrize(
    ("options", "status"),
    [({"time_limit": 1e-12}, "time_limit"), ({"max_iterations": 1}, "iteration_limit")],
)
def test_limits_return_a_true_objective(daemon, options, status):
    reply = daemon.post("/metric/learn", PAIRS | {"options": options})
    metric = np.array(reply["model"]["A"])
    assert reply["status"] == status
    assert reply["objective"] == pytest.approx(objective(PAIRS["groups"], metric))
    assert reply["lower_bound"] <= daemon.post("/metric/learn", PAIRS)["objective"]


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        ({}, "/groups"),
        ({"groups": [[[1, 2], [3, 4]]]}, "/groups"),
        ({"groups": [[1, 2], [3, 4]]}, "/groups"),
        ({"groups": [[[1, 2]], [[3]]]}, "/groups/1"),
        ({"groups": [[[1, 2]], []]}, "/groups/1"),
        ({"groups": [[[1, 2]], [[3, None]]]}, "/groups/1/0/1"),
        ({"groups": [np.eye(300), -np.eye(300)]}, "/groups"),
        ({"X": [[1], [2]]}, "/y"),
        ({"X": [[1], [2]], "y": [True, True]}, "/y"),
        (PAIRS | {"X": [[1], [2]], "y": [1, 2]}, "/groups"),
        (PAIRS | {"push": 0}, "/push"),
        (PAIRS | {"push": 1e20}, "/push"),
        (PAIRS | {"neighbors": 0}, "/neighbors"),
        ({"X": [[1], [2]], "y": [1, 2], "neighbors": 1}, "/neighbors"),
    ],
)
def test_learning_refuses(daemon, body, pointer):
    assert daemon.refusal("/metric/learn", body)["pointer"] == pointer


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "svm"},
        {"format_version": 3},
        {"rank": 3},
        {"L": [[2, 1]]},
        {"L": [[2, 1], [1e-9, 1]]},
        {"A": [[4]]},
        {"A": [[4, 2], [2, 3]]},
    ],
)
def test_a_posted_model_is_checked(daemon, change):
    model = {"kind": "metric", "format_version": 1, "rank": 2}
    model |= {"A": [[4, 2], [2, 2]], "L": [[2, 1], [0, 1]]}
    assert daemon.post("/metric/transform", {"model": model, "X": [1, 1]})["X"] == [[3, 1]]
    problem = daemon.refusal("/metric/transform", {"model": model | change, "X": [1, 1]})
    assert problem["pointer"] == "/model/" + next(iter(change))
