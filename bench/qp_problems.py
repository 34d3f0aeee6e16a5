"""Quadratic programs to time, as dictionaries of the arrays that /qp takes, and their check."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

from .daemon import Json

Random = Any
ACCURACY = 1e-6


def request_for(problem: Json) -> Json:
    arrays = {key: value for key, value in problem.items() if value.shape[0]}
    return {**arrays, "options": {"absolute_tolerance": ACCURACY, "time_limit": 30}}


def with_defaults(problem: Json) -> Json:
    n = len(problem["q"])
    none = sp.csr_matrix((0, n))
    defaults = {
        "P": sp.csr_matrix((n, n)),
        "G": none,
        "h": np.zeros(0),
        "A": none,
        "b": np.zeros(0),
    }
    return {**defaults, "lb": np.full(n, -np.inf), "ub": np.full(n, np.inf), **problem}


def is_solved(problem: Json, reply: Json) -> bool:
    """Recomputes the three absolute residuals."""
    if reply["status"] != "optimal":
        return False
    p = with_defaults(problem)
    x, y, z, low, high = (np.array(reply[k], float) for k in ("x", "y", "z", "z_lb", "z_ub"))
    gradient = p["P"] @ x + p["q"]
    broken = np.r_[0, p["G"] @ x - p["h"], abs(p["A"] @ x - p["b"]), p["lb"] - x, x - p["ub"]]
    dual = gradient + (p["G"].T @ z + p["A"].T @ y - low + high)
    pairs = ((p["b"], y), (p["h"], z), (-p["lb"], low), (p["ub"], high))
    gap = gradient @ x + sum(limit[m != 0] @ m[m != 0] for limit, m in pairs)
    rounding = 1e-14 * abs(reply["objective"])
    return bool(max(broken.max(), abs(dual).max(), abs(gap) - rounding) <= ACCURACY)


def read_maros(path: Path) -> Json:
    """From l <= Cx <= u, whose last rows are the bounds."""
    raw = scipy.io.loadmat(path)
    q, low, high = (raw[key].astype(float).ravel() for key in "qlu")
    low, high = np.where(low < -9e19, -np.inf, low), np.where(high > 9e19, np.inf, high)
    m = len(low) - len(q)
    C, equal = raw["A"].astype(float).tocsr()[:m], high[:m] - low[:m] < 1e-10
    above, below = ~equal & (high[:m] < np.inf), ~equal & (low[:m] > -np.inf)
    rows = {"G": sp.vstack([C[above], -C[below]]), "h": np.r_[high[:m][above], -low[:m][below]]}
    rest = {"A": C[equal], "b": high[:m][equal], "lb": low[m:], "ub": high[m:]}
    return {"P": raw["P"].astype(float), "q": q, **rows, **rest}


def dense_random(rng: Random, n: int) -> Json:
    M, G, A = (rng.standard_normal((rows, n)) / n**0.5 for rows in (n, n, n // 10))
    x = rng.standard_normal(n)
    objective = {"P": M @ M.T + 0.1 * np.eye(n), "q": rng.standard_normal(n)}
    return {**objective, "G": G, "h": G @ x + rng.random(n), "A": A, "b": A @ x}


def dense_portfolio(rng: Random, n: int) -> Json:
    F = rng.standard_normal((n, n // 10)) / (n // 10) ** 0.5
    objective = {"P": F @ F.T + np.diag(0.1 + rng.random(n)), "q": rng.standard_normal(n) * 10 / n}
    limits = {"lb": np.zeros(n), "ub": np.full(n, 10 / n)}
    return {**objective, "A": np.ones((1, n)), "b": np.ones(1), **limits}


def dense_singular(rng: Random, n: int) -> Json:
    """The dual of a linear support vector machine, whose P has a tenth of full rank."""
    y = np.sign(rng.standard_normal(n))
    Z = (rng.standard_normal((n, n // 10)) * y[:, None] + 0.1) / (n // 10) ** 0.5
    limits = {"lb": np.zeros(n), "ub": np.ones(n)}
    return {"P": Z @ Z.T, "q": -np.ones(n), "A": y[None], "b": np.zeros(1), **limits}


def scattered(rng: Random, rows: int, cols: int, density: float) -> Any:
    return sp.random(rows, cols, density, "csr", random_state=rng, data_rvs=rng.standard_normal)


def control(rng: Random, states: int) -> Json:
    steps, inputs = 20, states // 2
    A = np.eye(states) + 0.1 * rng.standard_normal((states, states)) / states**0.5
    B = 0.2 * rng.standard_normal((states, inputs))
    dynamics = sp.eye(steps * states) - sp.kron(sp.eye(steps, k=-1), A)
    rows = sp.hstack([dynamics, -sp.kron(sp.eye(steps), B)]).tocsr()
    rows.eliminate_zeros()
    b = np.r_[A @ rng.uniform(-1, 1, states), np.zeros((steps - 1) * states)]
    ub = np.r_[np.full(steps * states, 20.0), np.full(steps * inputs, 0.2)]
    P = sp.diags(np.r_[np.tile(10 * rng.random(states), steps), np.full(steps * inputs, 0.1)])
    return {"P": P, "q": np.zeros(len(ub)), "A": rows, "b": b, "lb": -ub, "ub": ub}


def lasso(rng: Random, n: int) -> Json:
    m = 10 * n
    D, eye = scattered(rng, m, n, 0.15), sp.eye(n)
    b = D @ (rng.standard_normal(n) * (rng.random(n) < 0.5)) + rng.standard_normal(m)
    q = np.r_[np.zeros(n + m), np.full(n, abs(D.T @ b).max() / 5)]
    G = sp.bmat([[eye, sp.csr_matrix((n, m)), -eye], [-eye, None, -eye]])
    A = sp.hstack([D, -sp.eye(m), sp.csr_matrix((m, n))])
    P = sp.diags(np.r_[np.zeros(n), np.ones(m), np.zeros(n)])
    return {"P": P, "q": q, "G": G, "h": np.zeros(2 * n), "A": A, "b": b}


def transport(rng: Random, side: int) -> Json:
    supply, ones = rng.integers(1, 100, side) * 1.0, np.ones((1, side))
    A = sp.vstack([sp.kron(sp.eye(side), ones, "csr"), sp.kron(ones, sp.eye(side), "csr")])
    q = rng.integers(1, 30, side * side) * 1.0
    return {"q": q, "A": A, "b": np.r_[supply, rng.permutation(supply)], "lb": 0 * q}


def isotonic(rng: Random, n: int) -> Json:
    q, steps = -np.linspace(0, 3, n) - rng.standard_normal(n), sp.eye(n) - sp.eye(n, k=1)
    return {"P": sp.eye(n), "q": q, "G": steps.tocsr()[:-1], "h": np.zeros(n - 1)}


def obstacle(rng: Random, side: int) -> Json:
    line, eye = sp.diags([-1.0, 2, -1], [-1, 0, 1], (side, side)), sp.eye(side)
    wave = np.sin(np.linspace(0, 8 + rng.random(), side))
    P = sp.kron(line, eye, "csr") + sp.kron(eye, line, "csr")
    return {
        "P": P,
        "q": np.full(side * side, -1 / side**2),
        "lb": np.outer(wave, wave).ravel() ** 3,
    }


Maker = Callable[[Random, int], Json]
SPARSE_FAMILIES: dict[Maker, tuple[int, ...]] = {
    control: (6, 50),
    lasso: (25, 300),
    transport: (12, 150),
    isotonic: (300, 50000),
    obstacle: (20, 200),
}
