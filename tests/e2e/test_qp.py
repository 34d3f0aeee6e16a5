"""POST /qp and POST /qp/batch."""

import json
from pathlib import Path

import numpy as np
import pytest
from qp_check import check, random_request

CASES = sorted(Path(__file__).with_name("cases").glob("*qp*.json"))


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_known_answer(daemon, file):
    case = json.loads(file.read_text())
    request, expect = case["request"], case["expect"]
    if expect["http"] != 200:
        pointer = daemon.refusal("/qp", request, expect["http"])["pointer"]
        assert pointer.split("/")[1] == expect["mentions"]
        return
    reply = daemon.post("/qp", request)
    assert reply["status"] == expect["status"]
    check(request, reply)
    if "objective" in expect:
        assert reply["objective"] == pytest.approx(expect["objective"], rel=1e-6, abs=0)
    if "x" in expect:
        assert reply["x"] == pytest.approx(expect["x"], abs=1e-5 * np.abs(expect["x"]).max())


def test_absolute_tolerance_bounds_the_residuals(daemon):
    request = random_request(1, 30) | {"options": {"absolute_tolerance": 1e-10}}
    reply = daemon.post("/qp", request)
    check(request, reply)
    assert max(reply["residuals"].values()) <= 1e-10


@pytest.mark.parametrize(
    ("options", "status"),
    [({"max_iterations": 1}, "iteration_limit"), ({"time_limit": 1e-9}, "time_limit")],
)
def test_stopping_early_returns_a_point(daemon, options, status):
    reply = daemon.post("/qp", random_request(2, 150) | {"options": options})
    assert reply["status"] == status
    assert len(reply["x"]) == 150
    assert set(reply["residuals"]) == {"primal", "dual", "gap"}


@pytest.mark.parametrize(("triangle", "part"), [("lower", np.tril), ("upper", np.triu)])
def test_one_triangle_stands_for_the_whole(daemon, triangle, part):
    request = random_request(3, 8)
    check(request, daemon.post("/qp", request | {"P": part(request["P"]), "triangle": triangle}))


def test_repair_is_reported_only_when_it_moves_the_matrix(daemon):
    assert "repair" not in daemon.post("/qp", random_request(4, 5) | {"repair": True})


def test_batch_solves_each_case(daemon):
    request = random_request(5, 12)
    cases = [{}, {"q": -request["q"]}, {"lb": -50, "ub": 50}, {"lb": 1, "ub": 0}]
    reply = daemon.post("/qp/batch", request | {"cases": cases})
    assert [each["status"] for each in reply["results"]] == ["optimal"] * 3 + ["infeasible"]
    for case, result in zip(cases, reply["results"], strict=True):
        check(request | case, result)
    assert reply["iterations"] == sum(each["iterations"] for each in reply["results"])
    assert "1 of the 4" in reply["warnings"][0]


@pytest.mark.parametrize(
    ("cases", "pointer"),
    [
        ([], "/cases"),
        ({"q": [1, 2]}, "/cases"),
        ([{}, 3], "/cases/1"),
        ([{}, {"q": [1, 2, 3]}], "/cases/1/q"),
        ([{"P": [[1, 0], [0, 1]]}], "/cases/0/P"),
        ([{"ub": [1, "-inf"]}], "/cases/0/ub/1"),
    ],
)
def test_batch_points_at_the_bad_case(daemon, cases, pointer):
    assert daemon.refusal("/qp/batch", {"q": [1, 1], "lb": 0, "cases": cases})["pointer"] == pointer


@pytest.mark.parametrize(
    ("change", "pointer"),
    [
        ({"P": np.eye(3)}, "/P"),
        ({"h": [1]}, "/G"),
        ({"G": [[1, 2, 3]], "h": [1]}, "/G"),
        ({"A": [[1, 2]], "b": [1, 2]}, "/b"),
    ],
)
def test_sizes_that_disagree_are_named(daemon, change, pointer):
    assert daemon.refusal("/qp", {"q": [1, 1]} | change)["pointer"] == pointer


@pytest.mark.parametrize("n", [2, 12, 60])
@pytest.mark.parametrize("seed", range(3))
def test_history_rises_through_the_iterations(daemon, seed, n):
    request = random_request(seed, n)
    request = {key: value for key, value in request.items() if np.size(value)}
    plain, reply = (daemon.post("/qp", request | {"history": wanted}) for wanted in (False, True))
    counts = [step["iteration"] for step in reply["history"]]
    assert counts
    assert counts == sorted(set(counts))
    assert counts[-1] <= reply["iterations"]
    assert reply["x"] == plain["x"]


def test_history_has_each_guess_of_the_active_set(daemon):
    reply = daemon.post(
        "/qp", {"P": [[2, 1], [1, 2]], "q": [-9, 1], "G": [[1, 1]], "h": [1], "history": True}
    )
    assert [step["iteration"] for step in reply["history"]] == [1, 2]
    assert reply["history"][-1]["objective"] == pytest.approx(reply["objective"])


def test_batch_needs_no_vector_that_every_case_has(daemon):
    cases = [{"q": [-5, 0], "h": limit, "b": 1} for limit in (2, 3)]
    request = {"P": np.eye(2), "G": [1, 0], "A": [0, 1], "cases": cases}
    assert [each["x"] for each in daemon.post("/qp/batch", request)["results"]] == [
        pytest.approx([limit, 1]) for limit in (2, 3)
    ]
    del cases[1]["h"]
    assert daemon.refusal("/qp/batch", request)["pointer"] == "/h"


@pytest.mark.parametrize("seed", range(3))
def test_factor_model(daemon, seed):
    """Each asset has half of the factors, so the sparse factor's columns are padded into panels."""
    rng, assets, factors = np.random.default_rng(seed), 500, 40 + 10 * seed
    F = rng.standard_normal((factors, assets)) * (rng.random((factors, assets)) < 0.4 + 0.1 * seed)
    request = {"P": np.diag(rng.random(assets + factors)), "q": rng.normal(size=assets + factors)}
    request |= {"A": np.c_[F, -np.eye(factors)], "b": np.zeros(factors), "lb": -1}
    request |= {"G": np.eye(assets, assets + factors)[::2] + np.eye(assets, assets + factors)[1::2]}
    request |= {"h": np.ones(assets // 2)}
    reply = daemon.post("/qp", request)
    assert reply["status"] == "optimal"
    check(request, reply)


def test_the_other_triangle_of_a_sparse_matrix_may_be_partly_filled(daemon):
    whole = 4 * np.eye(12) + np.eye(12, k=1) + np.eye(12, k=-1)
    sent = np.tril(whole)
    sent[0, 1] = 1
    reply = daemon.post("/qp", {"P": sent, "q": np.ones(12), "triangle": "lower"})
    assert reply["x"] == pytest.approx(np.linalg.solve(whole, -np.ones(12)))
