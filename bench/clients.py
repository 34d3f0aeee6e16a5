"""The Python package and its CVXPY solver, beside solvers in the caller's own process."""

import time
import warnings
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import convexd
import cvxopt
import cvxpy as cp
import numpy as np
import scipy.sparse as sp
from convexd import solvers
from convexd.cvxpy import Convexd

from .daemon import running
from .timing import duration, gain, header, row

Random = np.random.Generator


def least(work: Callable[[], Any], seconds: float = 0.4) -> tuple[Any, float]:
    """The result and time of the quickest run, of as many as fit in the time."""
    runs, end = [], time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        runs.append((work(), time.perf_counter() - start))
    return min(runs, key=lambda run: run[1])


def dense_portfolio(rng: Random, n: int) -> list[Any]:
    """As a CVXOPT script writes it, with the bounds as a dense G."""
    F = rng.standard_normal((n, n + 5))
    arrays = F @ F.T / n, -rng.random(n), -np.eye(n), np.zeros(n), np.ones((1, n)), np.ones(1)
    return list(map(cvxopt.matrix, arrays))


def dense_rows(rng: Random, n: int) -> list[Any]:
    P, q, *_ = dense_portfolio(rng, n)
    return [P, q, cvxopt.matrix(rng.standard_normal((n, n))), cvxopt.matrix(rng.random(n))]


def sparse_smoothing(rng: Random, n: int) -> list[Any]:
    steps = sp.eye(n - 1, n) - sp.eye(n - 1, n, 1)
    P, G = (
        cvxopt.spmatrix(M.data, M.row.tolist(), M.col.tolist(), M.shape)
        for M in ((sp.eye(n) + steps.T @ steps).tocoo(), sp.vstack([steps, -steps]).tocoo())
    )
    return [P, cvxopt.matrix(rng.standard_normal(n)), G, cvxopt.matrix(0.3, (2 * n - 2, 1))]


def package(client: convexd.Client, rng: Random) -> None:
    solvers.client, quiet = client, {"show_progress": False}
    header("Problem", "Variables", "`convexd.solvers.qp`", "Of which solving", "CVXOPT", "Gain")
    families = {
        dense_portfolio: (2, 30, 200, 1000),
        dense_rows: (30, 200, 1000),
        sparse_smoothing: (1000, 20_000),
    }
    for make, sizes in families.items():
        for n in sizes:
            problem = make(rng, n)
            ours, seconds = least(partial(solvers.qp, *problem))
            theirs, peer = least(partial(cvxopt.solvers.qp, *problem, options=quiet))
            agrees = np.isclose(ours["primal objective"], theirs["primal objective"], 1e-5)
            seconds = seconds if agrees and ours["status"] == "optimal" else np.inf
            times = seconds, ours["convexd"]["timing"]["solve"], peer
            row(make.__name__, n, *map(duration, times), gain(peer, seconds))


def portfolio(rng: Random, n: int) -> Any:
    F, x = rng.standard_normal((n, n + 5)), cp.Variable(n, nonneg=True)
    returns = cp.Parameter(n, value=rng.random(n))
    risk = cp.quad_form(x, cp.psd_wrap(F @ F.T / n))
    return cp.Problem(cp.Minimize(risk - returns @ x), [cp.sum(x) == 1])


def lasso(rng: Random, n: int) -> Any:
    x, weight = cp.Variable(n), cp.Parameter(nonneg=True, value=n**0.5)
    misfit = rng.standard_normal((2 * n, n)) @ x - rng.standard_normal(2 * n)
    return cp.Problem(cp.Minimize(cp.sum_squares(misfit) + weight * cp.norm1(x)))


def transport(rng: Random, n: int) -> Any:
    X, supply = cp.Variable((n, n), nonneg=True), cp.Parameter(n, value=1 + rng.random(n))
    constraints = [cp.sum(X, axis=1) <= supply, cp.sum(X, axis=0) == 1]
    return cp.Problem(cp.Minimize(cp.sum(cp.multiply(rng.random((n, n)), X))), constraints)


def risk_limit(rng: Random, n: int) -> Any:
    x, limit = cp.Variable(n, nonneg=True), cp.Parameter(value=2 / n**0.5)
    risk = cp.norm(rng.standard_normal((n, n)) / n**0.5 @ x)
    return cp.Problem(cp.Maximize(rng.random(n) @ x), [risk <= limit, cp.sum(x) == 1])


def max_cut(rng: Random, n: int) -> Any:
    X, W = cp.Variable((n, n), PSD=True), rng.random((n, n))
    diagonal = cp.Parameter(n, value=np.ones(n))
    return cp.Problem(cp.Minimize(cp.sum(cp.multiply(W + W.T, X))), [cp.diag(X) == diagonal])


def solve_model(problem: Any, solver: Any) -> tuple[float, float, float]:
    """Its value, the seconds of solve(), and those that the solver reports."""

    def solve() -> tuple[float, float]:
        return problem.solve(solver=solver, warm_start=False), problem.solver_stats.solve_time

    problem.get_problem_data(solver, solver_opts={})
    (value, solving), seconds = least(solve)
    return value, seconds if problem.status == "optimal" else np.inf, solving


def models(client: convexd.Client, rng: Random) -> None:
    """Solves after the first, so without CVXPY's compilation, and from a cold start."""
    header("Model", "Size", "Convexd", "Of which solving", "Clarabel", "Gain", "OSQP", "Its error")
    families = {
        portfolio: (5, 100, 1000),
        lasso: (50, 500),
        transport: (10, 150),
        risk_limit: (10, 500),
        max_cut: (5, 50),
    }
    for make, sizes in families.items():
        for n in sizes:
            problem = make(rng, n)

            value, seconds, solving = solve_model(problem, Convexd(client))
            expected, peer, _ = solve_model(problem, cp.CLARABEL)
            seconds = seconds if np.isclose(value, expected, 1e-6) else np.inf
            osqp = ["", ""]
            if problem.is_qp():
                rough, rough_seconds, _ = solve_model(problem, cp.OSQP)
                osqp = [duration(rough_seconds), f"{abs(rough / expected - 1):.0e}"]
            times = map(duration, (seconds, solving, peer))
            row(make.__name__, n, *times, gain(peer, seconds), *osqp)


def run(arguments: Namespace) -> None:
    warnings.simplefilter("ignore")
    with running() as daemon, convexd.Client(f"http://127.0.0.1:{daemon.port}") as client:
        for suite in (package, models):
            suite(client, np.random.default_rng(arguments.seed))
