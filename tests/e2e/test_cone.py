"""POST /cone: the answers."""

import json
from pathlib import Path

import cone_planted as planted
import numpy as np
import pytest
import scipy.linalg
from cone_check import check
from qp_check import random_request


def solve(daemon, request, status="optimal"):
    reply = daemon.post("/cone", request)
    check(request, reply, status)
    return reply


def inequality(*matrices, q):
    """The first matrix plus each variable times its own is semidefinite."""
    h, *columns = (np.ravel(matrix) for matrix in matrices)
    return {"q": q, "G": -np.transpose(columns), "h": h, "dims": {"s": [len(matrices[0])]}}


@pytest.mark.parametrize("seed", range(24))
def test_planted_optimum_in_any_units(daemon, seed):
    request, objective = planted.with_optimum(seed, 6 + seed // 3, strict=seed % 2)
    assert solve(daemon, request)["objective"] == pytest.approx(objective, rel=1e-7)
    rescaled = daemon.post("/cone", planted.in_other_units(request, seed, 1e6))
    assert (rescaled["status"], rescaled["objective"]) == (
        "optimal",
        pytest.approx(objective, 1e-7),
    )


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.parametrize(
    ("plant", "status"),
    [(planted.without_feasible_point, "infeasible"), (planted.with_ray, "unbounded")],
)
def test_planted_certificate(daemon, plant, status, seed):
    request = planted.in_other_units(plant(seed, 6 + seed // 3), seed, 1e4 if seed % 2 else 1)
    solve(daemon, request, status)


@pytest.mark.parametrize("status", ["optimal", "infeasible", "unbounded"])
@pytest.mark.parametrize("order", [4, 12, 16])
def test_matrix_variable(daemon, order, status):
    request, objective = planted.with_matrix_variable(order, order, status)
    reply = solve(daemon, request, status)
    assert status != "optimal" or reply["objective"] == pytest.approx(objective, rel=1e-7)


def sparse(rows, cols, shape):
    return {"shape": shape, "rows": rows, "cols": cols, "values": -np.ones(len(rows))}


def test_large_matrix_variable_needs_no_hessian(start):
    """With 7,260 variables it would take 420 MB. The least trace is the least eigenvalue."""
    order = 120
    C = np.cov(np.random.default_rng(0).standard_normal((order, 3 * order)))
    j, i = np.triu_indices(order)
    request = {
        "q": C[i, j] * (2 - (i == j)),
        "G": sparse(i + order * j, np.arange(len(i)), [order * order, len(i)]),
        "h": np.zeros(order * order),
        "A": 1.0 * (i == j),
        "b": 1,
        "dims": {"s": [order]},
    }
    reply = start("--memory-limit", "64M").post("/cone", request)
    assert reply["status"] == "optimal"
    assert reply["objective"] == pytest.approx(np.linalg.eigvalsh(C)[0], rel=1e-7)


def test_large_second_order_cone_stays_sparse(start):
    """The lowest point of a ball in 30,000 dimensions, whose dense Hessian would take 7 GB."""
    n = 30_000
    q = np.random.default_rng(0).standard_normal(n)
    G = sparse(1 + np.arange(n), np.arange(n), [n + 1, n])
    request = {"q": q, "G": G, "h": np.r_[2, np.zeros(n)], "dims": {"q": [n + 1]}}
    reply = start("--memory-limit", "128M").post("/cone", request)
    assert reply["status"] == "optimal"
    assert reply["x"] == pytest.approx(-2 * q / np.linalg.norm(q), abs=1e-7)


def test_many_tiny_blocks_stay_sparse(start):
    """Each t is the larger eigenvalue of its own matrix of order two."""
    count = 5000
    M = np.random.default_rng(0).standard_normal((count, 2, 2))
    M += M.transpose(0, 2, 1)
    diagonals = (4 * np.arange(count)[:, None] + [0, 3]).ravel()
    G = sparse(diagonals, np.repeat(np.arange(count), 2), [4 * count, count])
    request = {"q": np.ones(count), "G": G, "h": -M.ravel(), "dims": {"s": [2] * count}}
    reply = start("--memory-limit", "64M").post("/cone", request)
    assert reply["status"] == "optimal"
    assert reply["x"] == pytest.approx(np.linalg.eigvalsh(M)[:, 1], abs=1e-6)


def test_textbook_metric_as_a_cone_program(daemon):
    learning = json.loads((Path(__file__).parent / "cases/textbook_metric.json").read_text())
    groups = [np.array(group) for group in learning["request"]["groups"]]

    def distance(u, v):
        a, b = u - v
        return np.array([a * a, 2 * a * b, b * b])

    pull = sum(distance(u, v) for group in groups for u in group for v in group)
    margins = np.array(
        [
            distance(u, v) - distance(u, w)
            for own, other in (groups, groups[::-1])
            for u in own
            for v in own
            for w in other
        ]
    )
    count = len(margins)
    block = -np.eye(3, 3 + count)[[0, 1, 1, 2]]
    request = {
        "q": np.r_[pull, np.ones(count)],
        "G": np.r_[np.c_[margins, -np.eye(count)], block],
        "h": np.r_[-np.ones(count), np.zeros(4)],
        "lb": np.r_[np.full(3, -np.inf), np.zeros(count)],
        "dims": {"l": count, "s": [2]},
        "options": {"tolerance": 1e-10},
    }
    reply, learnt = solve(daemon, request), daemon.post("/metric/learn", learning["request"])
    assert reply["s"][count:] == pytest.approx(np.ravel(learnt["model"]["A"]), abs=1e-6)
    assert reply["objective"] == pytest.approx(learnt["objective"], rel=1e-8)


def test_gain_of_a_linear_system(daemon):
    """The bounded real lemma, whose P is far from unique, against a sweep of the frequencies."""
    rng = np.random.default_rng(3)
    n = 8
    A, B, C = rng.standard_normal((n, n)), rng.standard_normal((n, 1)), rng.standard_normal((1, n))
    A -= (np.linalg.eigvals(A).real.max() + 0.3) * np.eye(n)
    units = [np.outer(*np.eye(n)[[i, j]]) for i, j in zip(*np.tril_indices(n), strict=True)]
    lemma = [np.block([[A.T @ P + P @ A, P @ B], [B.T @ P, 0]]) for P in (U + U.T for U in units)]
    constant, gain = scipy.linalg.block_diag(C.T @ C, 0), np.diag(np.r_[np.zeros(n), 1])
    request = inequality(-constant, *-np.array(lemma), gain, q=np.r_[np.zeros(len(units)), 1])
    responses = C @ np.linalg.inv(1j * np.linspace(0, 5, 20001)[:, None, None] * np.eye(n) - A) @ B
    assert solve(daemon, request)["objective"] == pytest.approx(abs(responses).max() ** 2, rel=1e-6)


def test_linear_rows_alone_give_the_answer_of_qp(daemon):
    request = random_request(0, 12)
    expected = daemon.post("/qp", request)["x"]
    for dims in ({}, {"dims": {"l": 12}}, {"dims": {"l": 12, "q": [], "s": [0]}}):
        assert daemon.post("/cone", request | dims)["x"] == expected


BALL = {"G": [[0, 0], [-1, 0], [0, -1]], "h": [1, 0, 0], "dims": {"q": [3]}}
NORM = {"G": -np.eye(3), "dims": {"q": [3]}}
SWAP = [[0, 1], [1, 0]]
FIRST, SECOND = np.diag([1, 0]), np.diag([0, 1])

AWKWARD = {
    "no objective": (BALL | {"q": [0, 0], "lb": 0.5}, 0),
    "optimum at the apex": (NORM | {"q": [1, 0, 0], "h": [0, 0, 0]}, 0),
    "exact fit": (NORM | {"q": [1, 0, 0], "h": [0, -3, 4]}, 0),
    "cone not reached": (BALL | {"q": [1, -1], "lb": 0, "ub": 0.5}, -0.5),
    "minimum inside": (BALL | {"P": np.eye(2), "q": [0, 0]}, 0),
    "at rest, far from the limits": (
        {"P": [[4]], "q": [0], "G": [[2]], "h": [2], "dims": {"s": [1]}},
        0,
    ),
    "at rest, held by a linear row": (
        {
            "P": [[1, 1], [1, 1]],
            "q": [-2, -1],
            "A": [[1, 1]],
            "b": [0],
            "G": [[1, -1], [4, 2], [0, 0], [0, 0], [0, 0]],
            "h": [0, 1, 2, 2, 5],
            "dims": {"l": 1, "s": [2]},
        },
        0,
    ),
    "every variable fixed": (BALL | {"q": [1, 1], "lb": 0.5, "ub": 0.5}, 1),
    "huge ball": (BALL | {"q": [3, 4], "h": [1e12, 0, 0]}, -5e12),
    "tiny ball": (BALL | {"q": [3, 4], "h": [1e-12, 0, 0]}, -5e-12),
    "huge ball not reached": (BALL | {"P": np.eye(2), "q": [3, 4], "h": [1e9, 0, 0]}, -12.5),
    "ball of one point": (BALL | {"q": [3, 4], "h": [0, -1, -1]}, 7),
    "cones of one row": (
        {"q": [1], "G": [[-1], [-1]], "h": [-1, -2], "dims": {"q": [1], "s": [1]}},
        2,
    ),
    "constant blocks": (
        {
            "q": [1],
            "lb": 1,
            "G": np.zeros((6, 1)),
            "h": [1e9, 0, 0, 0, 0, 0],
            "dims": {"q": [2], "s": [2]},
        },
        1,
    ),
    "empty row and column": (inequality(np.diag([-1, 0]), FIRST, q=[1]), 1),
    "twin variables": (inequality(SWAP, np.eye(2), np.eye(2), q=[1, 1]), 1),
    "entries of unlike sizes": (inequality(SWAP, 1e6 * FIRST, 1e-6 * SECOND, q=[1e6, 1e-6]), 2),
    "repeated equality": (BALL | {"q": [0, 1], "A": [[1, 1], [2, 2]], "b": [0, 0]}, -(0.5**0.5)),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_optimum(daemon, name):
    request, objective = AWKWARD[name]
    found = solve(daemon, request)["objective"]
    assert found == pytest.approx(objective, rel=1e-7, abs=0 if objective else 1e-10)


GAP = [np.diag([0, 0, 1]), np.diag([0, 1, 0]), [[0, 1, 0], [1, 0, 0], [0, 0, 1]]]
HYPERBOLA = {"G": [[-1], [-1], [0]], "h": [0, 0, 1], "dims": {"q": [3]}}
PARABOLA = {"G": [[-1, 0], [-1, 0], [0, -2]], "h": [1, -1, 0], "dims": {"q": [3]}}

UNPROVABLE = {
    "infeasible only just": inequality(SWAP, FIRST, q=[0]),
    "infeasible only just, with a cost": inequality(SWAP, FIRST, q=[1]),
    "infeasible only just, second-order": HYPERBOLA | {"q": [0]},
    "infimum not attained": inequality(SWAP, FIRST, SECOND, q=[1, 0]),
    "unbounded along no ray": PARABOLA | {"q": [0, -1]},
    "duality gap": inequality(*GAP, q=[0, 1]),
}


@pytest.mark.parametrize("name", UNPROVABLE)
def test_neither_optimum_nor_certificate(daemon, name):
    assert daemon.post("/cone", UNPROVABLE[name])["status"] == "inaccurate"


def test_quadratic_descent_along_a_parabola_is_not_optimal(daemon):
    """Beside the size of a runaway point, the objective would pass for zero."""
    root = np.array([[2, -2, 0, 0, -2], [0, 1, 0, 0, 0]])
    across = [1, -2, -1, 3, -2]
    G = [[0, -2, 0, 0, 1], [0] * 5, across, across, [4, 0, 0, 0, 0]]
    request = {"P": root.T @ root, "q": [-1, 0, -1, 0, 0], "G": G, "h": [-1, 2, -1, -1, 0]}
    request |= {"A": [[0, -1, 0, -2, 0]], "b": [-1], "dims": {"l": 1, "s": [2]}}
    assert daemon.post("/cone", request)["status"] != "optimal"


def test_ray_from_a_feasible_set_pinned_at_zero(daemon):
    request = {"q": [-1, 2], "G": [[0, 2], [0, -2]], "h": [1, 1], "dims": {"q": [2]}}
    solve(daemon, request | {"A": [[0, 2]], "b": [0]}, "unbounded")


def test_conflict_names_only_the_cones_that_clash(daemon):
    """Balls of radius one about 0 and about (3, 0), with a wide one between them."""
    G = np.r_[[[1, 1]], BALL["G"], BALL["G"], BALL["G"]]
    h = [50, 1, 0, 0, 9, 0, 0, 1, -3, 0]
    request = {"q": [1, 1], "G": G, "h": h, "ub": 20, "dims": {"l": 1, "q": [3, 3, 3]}}
    conflict = solve(daemon, request, "infeasible")["conflict"]
    assert conflict == [{"constraint": "G", "index": 1}, {"constraint": "G", "index": 7}]


def test_constant_block_outside_its_cone(daemon):
    solve(daemon, inequality([[1, 2], [2, 1]], np.zeros((2, 2)), q=[0]), "infeasible")


def test_absolute_tolerance_bounds_the_residuals(daemon):
    request = planted.with_optimum(5)[0] | {"options": {"absolute_tolerance": 1e-9}}
    assert max(solve(daemon, request)["residuals"].values()) <= 1.1e-9


def test_threads_change_no_answer(daemon, start):
    rng = np.random.default_rng(0)
    dims = {"s": [140]}
    G = planted.random_rows(rng, dims, 20, 0.02)
    request = {"q": -G.T @ np.eye(140).ravel(), "G": G, "h": np.eye(140).ravel(), "dims": dims}
    assert solve(daemon, request)["x"] == start("--threads", "1").post("/cone", request)["x"]
