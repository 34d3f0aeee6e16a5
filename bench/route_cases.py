"""For each route: a request at three sizes, and a peer that does the same work in process."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import qpsolvers
import scipy.sparse as sp
from numpy.random import Generator
from sklearn.svm import SVC

from .cone import solve_by_clarabel
from .daemon import Json
from .timing import best_time

Peer = Callable[[Json], tuple[Any, float]]  # the array that a caller wants, and its seconds


@dataclass
class Case:
    route: str
    sizes: tuple[int, int, int]  # tiny, usual, and ten times its data
    make: Callable[[Generator, int], Json]
    peer: Peer | None
    training: tuple[str, Json] | None = None  # of the model that it applies


def fitting(rng: Generator, n: int) -> Json:
    """Least squares in a box, with a few more inequalities."""
    M, G = rng.standard_normal((2 * n, n)) / n**0.5, rng.standard_normal((n // 5 + 1, n))
    limits = {"G": G, "h": rng.random(len(G)), "lb": np.full(n, -0.5), "ub": np.full(n, 0.5)}
    return {"P": M.T @ M, "q": M.T @ rng.standard_normal(2 * n), **limits}


def fittings(rng: Generator, count: int) -> Json:
    problem = fitting(rng, 5 if count < 10 else 50)
    drift = np.cumsum(0.1 * rng.standard_normal((count, len(problem["q"]))), axis=0)
    return problem | {"cases": [{"q": problem["q"] + step} for step in drift]}


def by_daqp_or_cvxopt(request: Json) -> tuple[Any, float]:
    arrays = {name: value for name, value in request.items() if name != "cases"}
    cases = [arrays | case for case in request.get("cases", [{}])]

    def solve(solver: str) -> tuple[Any, float]:
        return best_time(lambda: np.array([qpsolvers.solve_qp(**c, solver=solver) for c in cases]))

    solvers = ["daqp"] if "cases" in request else ["daqp", "cvxopt"]
    return min(map(solve, solvers), key=lambda solved: solved[1])


def robust_program(rng: Generator, cones: int) -> Json:
    """A linear program whose rows each lie somewhere in an ellipsoid."""
    n = 3 if cones < 10 else 30
    G = rng.standard_normal((cones, 6, n)) * [[1], [0.2], [0.2], [0.2], [0.2], [0.2]]
    h = np.tile([1.0, 0, 0, 0, 0, 0], cones)
    return {"q": G[:, 0].mean(0) * -1, "G": G.reshape(-1, n), "h": h, "dims": {"q": [6] * cones}}


def by_clarabel(request: Json) -> tuple[Any, float]:
    return request["h"], solve_by_clarabel(request | {"G": sp.csr_matrix(request["G"])})[1]


def shells(rng: Generator, rows: int, features: int = 10) -> Json:
    """Two classes, one around the other."""
    y = np.arange(rows) % 2
    return {"X": (rng.standard_normal((rows, features)) * (1 + y[:, None])).round(6), "y": y}


def by_libsvm(request: Json) -> tuple[Any, float]:
    return best_time(lambda: SVC().fit(request["X"], request["y"]).support_vectors_)


def stripes(rng: Generator, rows: int) -> Json:
    y = np.arange(rows) % 3
    return {"X": (rng.standard_normal((rows, 5)) + y[:, None] * [2, 0, 1, 0, 0]).round(6), "y": y}


def cases(rng: Generator) -> list[Case]:
    labelled, wide = shells(rng, 2000), shells(rng, 60, 20)
    machine, L = SVC().fit(labelled["X"], labelled["y"]), rng.random((20, 20))
    return [
        Case("/qp", (5, 150, 475), fitting, by_daqp_or_cvxopt),
        Case("/qp/batch", (2, 100, 1000), fittings, by_daqp_or_cvxopt),
        Case("/cone", (4, 100, 1000), robust_program, by_clarabel),
        Case("/svm/train", (20, 2000, 20_000), shells, by_libsvm),
        Case(
            "/svm/predict",
            (1, 2000, 20_000),
            lambda rng, rows: {"X": shells(rng, rows)["X"]},
            lambda request: best_time(lambda: machine.predict(request["X"])),
            ("/svm/train", labelled),
        ),
        Case("/metric/learn", (12, 300, 3000), stripes, None),
        Case(
            "/metric/transform",
            (1, 10_000, 100_000),
            lambda rng, rows: {"X": shells(rng, rows, 20)["X"]},
            lambda request: best_time(lambda: request["X"] @ L.T),
            ("/metric/learn", wide | {"neighbors": 2}),
        ),
        Case("/table", (3, 10_000, 100_000), shells, lambda request: (request["X"][:1000], 0)),
    ]
