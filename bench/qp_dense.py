"""Dense quadratic programs beside DAQP, ProxQP, HiGHS and CVXOPT."""

import warnings
from argparse import Namespace
from functools import partial

import numpy as np
import qpsolvers
import scipy.sparse as sp

from .daemon import Json, running
from .qp_problems import (
    ACCURACY,
    dense_portfolio,
    dense_random,
    dense_singular,
    is_solved,
    request_for,
)
from .timing import best_time, duration, geometric_mean, header, row

SIZES = {
    dense_random: (10, 50, 200, 1000),
    dense_portfolio: (100, 500, 2000),
    dense_singular: (100, 1000),
}


def bounds_as_rows(problem: Json) -> Json:
    if "lb" not in problem:
        return problem
    eye = np.eye(len(problem["q"]))
    rest = {key: value for key, value in problem.items() if key not in ("lb", "ub")}
    return {**rest, "G": np.r_[eye, -eye], "h": np.r_[problem["ub"], -problem["lb"]]}


def peer_seconds(problem: Json) -> dict[str, float]:
    """Each peer gets the problem in the form that suits it best."""
    rows = bounds_as_rows(problem)
    if "lb" in problem:
        rows["G"] = sp.csc_matrix(rows["G"])
    gap = {"check_duality_gap": True, "eps_duality_gap_abs": ACCURACY}
    calls = {
        "cvxopt": {**rows, "feastol": ACCURACY, "abstol": ACCURACY, "reltol": 0.0},
        "proxqp": {**problem, "eps_abs": ACCURACY, **gap},
    }
    if len(problem["q"]) <= 500:
        calls["daqp"] = {**problem, "primal_tol": ACCURACY}
    if "lb" in problem:
        calls["highs"] = {
            **problem,
            "P": sp.csc_matrix(problem["P"]),
            "A": sp.csc_matrix(problem["A"]),
            "time_limit": 10,
        }
    runs = {
        name: best_time(partial(qpsolvers.solve_qp, **call, solver=name))
        for name, call in calls.items()
    }
    return {name: np.inf if x is None else seconds for name, (x, seconds) in runs.items()}


def run(arguments: Namespace) -> None:
    warnings.simplefilter("ignore")
    rng, gains = np.random.default_rng(arguments.seed), []
    header("Problem", "convexd", "Fastest peer", "Gain", "Round trip", "CVXOPT in process")
    with running() as daemon:
        for make, n in ((make, n) for make, sizes in SIZES.items() for n in sizes):
            name, problem = f"{make.__name__.removeprefix('dense_')} {n}", make(rng, n)
            if not arguments.only.search(name):
                continue
            peers, sent = peer_seconds(problem), bounds_as_rows(problem)
            timed = daemon.best("/qp", request_for(sent))
            ours = timed.solve if is_solved(sent, timed.reply) else np.inf
            fastest = min(peers, key=lambda peer: peers[peer])
            gains.append(peers[fastest] / ours)
            cells = (duration(ours), f"{duration(peers[fastest])} ({fastest})", f"{gains[-1]:.1f}x")
            row(name, *cells, duration(timed.round_trip), duration(peers["cvxopt"]))
    print(f"{geometric_mean(gains):.2f}x the fastest peer")
