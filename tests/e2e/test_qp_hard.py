"""Problems whose data misleads the scaling, or whose answer is close to rounding."""

import numpy as np
import pytest
import scipy.optimize
from qp_check import check, random_request


def solve(daemon, request):
    reply = daemon.post("/qp", request)
    assert reply["status"] == "optimal"
    return reply


@pytest.mark.parametrize("scale", [1e-300, 1e-200, 1e100, 1e300])
@pytest.mark.parametrize("keys", ["Pq", "Ab"])
def test_extreme_units_change_nothing(daemon, keys, scale):
    request = random_request(0, 8)
    scaled = request | {key: scale * request[key] for key in keys}
    assert solve(daemon, scaled)["x"] == pytest.approx(solve(daemon, request)["x"], abs=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_svm_dual_on_unscaled_features(daemon, seed):
    """With features this large the margin costs nothing, so the primal is a linear program."""
    rng, n = np.random.default_rng(seed), 100
    y = rng.choice([-1.0, 1.0], n)
    Z = y[:, None] * (rng.standard_normal((n, 4)) + 0.5 * y[:, None])
    hinge = scipy.optimize.linprog(-np.ones(n), A_eq=np.r_[Z.T, [y]], b_eq=[0] * 5, bounds=(0, 1))
    request = {"P": 1e8 * Z @ Z.T, "q": -np.ones(n), "A": [y], "b": [0], "lb": 0, "ub": 1}
    assert solve(daemon, request)["objective"] == pytest.approx(hinge.fun, rel=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_linear_program_in_a_huge_box(daemon, seed):
    rng, n = np.random.default_rng(seed), 20
    G, x = rng.standard_normal((2 * n, n)), rng.standard_normal(n)
    slack = np.r_[np.zeros(n), rng.random(n)]
    q = -G[:n].T @ rng.random(n)
    request = {"q": q, "G": G, "h": G @ x + slack, "lb": -1e19, "ub": 1e19}
    assert solve(daemon, request)["objective"] == pytest.approx(q @ x, rel=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_rotated_thin_wedge(daemon, seed):
    R = np.linalg.qr(np.random.default_rng(seed).standard_normal((5, 5)))[0]
    G = np.array([[1, -1e-8], [-1, -1e-8]]) @ R[:2]
    request = {"P": np.eye(5), "q": np.zeros(5), "G": G, "h": [-1e-8, -1e-8]}
    assert solve(daemon, request)["x"] == pytest.approx(R[1], abs=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_weakly_active_bounds_are_met_exactly(daemon, seed):
    rng, n = np.random.default_rng(seed), 200
    F, x = rng.standard_normal((n + 3, n)), rng.random(n) * (rng.random(n) < 0.5)
    P, z = F.T @ F, (x == 0) * (rng.random(n) < 0.5) * rng.random(n)
    found = np.array(solve(daemon, {"P": P, "q": z - P @ x, "lb": 0})["x"])
    assert not found[x == 0].any()


def banded(rng, rows, n):
    M, i = np.zeros((rows, n)), np.repeat(np.arange(rows), 4)
    M[i, (i * n // rows + rng.integers(0, 30, len(i))) % n] = rng.standard_normal(len(i))
    return M


@pytest.mark.parametrize("seed", [0, 14, 41, 55])
def test_ray_with_entries_of_many_magnitudes(daemon, seed):
    rng, n = np.random.default_rng(seed), 400
    G, A, F = (banded(rng, rows, n) for rows in (n // 2, n // 4, n // 4))
    x, lb = rng.random(n), [0 if bounded else None for bounded in rng.random(n) < 0.5]
    request = {"P": F.T @ F, "q": rng.standard_normal(n), "lb": lb}
    request |= {"G": G, "h": G @ x + 0.1, "A": A, "b": A @ x}
    reply = daemon.post("/qp", request)
    assert reply["status"] == "unbounded"
    check(request, reply)


@pytest.mark.parametrize("pole", [1.2, 1.3, 1.4, 1.5])
@pytest.mark.parametrize("start", [0.3, 0.9])
def test_inputs_of_a_condensed_unstable_plant(daemon, pole, start):
    """P has a condition number near 1e10, so the reference works on its square root."""
    steps = np.arange(int(4.5 / np.log10(pole)))
    S = np.r_[np.tril(pole ** np.subtract.outer(steps, steps)), 0.3 * np.eye(len(steps))]
    drift = np.r_[start / (pole - 1) * pole ** (steps + 1), 0 * steps]
    inputs = scipy.optimize.lsq_linear(S, -drift, (-1, 1), method="bvls", tol=1e-15).x
    reply = solve(daemon, {"P": S.T @ S, "q": S.T @ drift, "lb": -1, "ub": 1})
    assert reply["x"] == pytest.approx(inputs, abs=1e-4)


def unstable_plant(steps):
    """x doubles in each step, from 10, and an input of at most 1 is to bring it to zero."""
    now, then = np.eye(steps, steps + 1), np.eye(steps, steps + 1, 1)
    A = np.r_[np.c_[then - 2 * now, -np.eye(steps)], np.eye(2 * steps + 1)[[0, steps]]]
    ub = np.r_[np.full(steps + 1, 1e30), np.ones(steps)]
    b = np.r_[np.zeros(steps), 10, 0]
    return {"P": np.eye(len(ub)), "q": 0 * ub, "A": A, "b": b, "lb": -ub, "ub": ub}


def graded_clash(seed, n=30):
    """The last row contradicts a sum of the others, whose weights span 14 decades."""
    rng = np.random.default_rng(seed)
    G = rng.normal(size=(2 * n, n)) * (rng.random((2 * n, n)) < 3 / n)
    z = 10 ** rng.uniform(-14, 0, 2 * n)
    h = G @ rng.normal(size=n) + 1e-3 * rng.random(2 * n)
    return {"q": np.zeros(n), "G": np.r_[G, [-z @ G]], "h": np.r_[h, -z @ h - 0.1 ** (seed % 6)]}


@pytest.mark.parametrize("problem", [unstable_plant(60), *map(graded_clash, (0, 2, 7))])
def test_a_certificate_may_span_many_decades(daemon, problem):
    reply = daemon.post("/qp", problem)
    assert reply["status"] == "infeasible"
    check(problem, reply)


def test_matrix_variable_with_a_constant_diagonal(daemon):
    """The least sum of the entries above a unit diagonal, which is solved through its dual."""
    order = 14
    rows, cols = np.triu_indices(order, 1)
    G = np.zeros((order, order, len(rows)))
    G[rows, cols, np.arange(len(rows))] = G[cols, rows, np.arange(len(rows))] = -1
    request = {"q": np.ones(len(rows)), "G": G.reshape(order**2, -1), "h": np.eye(order).ravel()}
    reply = daemon.post("/cone", request | {"dims": {"s": [order]}})
    assert reply["status"] == "optimal"
    assert reply["objective"] == pytest.approx(-order / 2, rel=1e-7)
