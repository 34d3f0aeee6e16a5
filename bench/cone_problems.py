"""Generated cone programs, as requests for /cone."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from numpy.random import Generator
from numpy.typing import NDArray

from .daemon import Json

Array = NDArray[np.float64]


def portfolio(rng: Generator, assets: int) -> Json:
    """The best long-only return within a limit on the risk of a factor model."""
    factors = max(assets // 50, 5)
    exposures = rng.standard_normal((factors, assets)) * (rng.random((factors, assets)) < 0.5)
    risk = sp.vstack([0.1 * exposures, sp.diags(0.1 + 0.3 * rng.random(assets))])
    rows = 1 + factors + assets
    return {
        "q": -0.05 - 0.05 * rng.standard_normal(assets),
        "G": sp.vstack([-sp.eye(assets), sp.csr_matrix((1, assets)), -risk], "csr"),
        "h": np.r_[np.zeros(assets), 0.5 / np.sqrt(assets), np.zeros(rows - 1)],
        "A": np.ones((1, assets)),
        "b": np.ones(1),
        "dims": {"l": assets, "q": [rows]},
    }


def regression_data(rng: Generator, rows: int, truth: Array) -> tuple[sp.spmatrix, Array]:
    """Dense up to 400 columns, and with about 20 entries a row beyond that."""
    columns = len(truth)
    density = 1 if columns <= 400 else 20 / columns
    A = sp.random(rows, columns, density, "csr", rng=rng, data_rvs=rng.standard_normal)
    return A, A @ truth + 0.1 * rng.standard_normal(rows)


def group_lasso(rng: Generator, features: int) -> Json:
    """Minimise |Ax - b| plus a weight times the norm of each group of ten features."""
    groups, rows = features // 10, 2 * features
    truth = rng.standard_normal(features) * np.repeat(rng.random(groups) < 0.3, 10)
    A, b = regression_data(rng, rows, truth)
    weight = 0.2 * np.linalg.norm((A.T @ b).reshape(-1, 10), axis=1).max() / np.linalg.norm(b)
    pick = sp.eye(features + 1 + groups, format="csr")
    members = np.c_[features + 1 + np.arange(groups), np.arange(features).reshape(-1, 10)]
    return {
        "q": np.r_[np.zeros(features), 1, np.full(groups, weight)],
        "G": -sp.vstack([pick[features], A @ pick[:features], pick[members.ravel()]], "csr"),
        "h": np.r_[0, -b, np.zeros(11 * groups)],
        "dims": {"q": [1 + rows] + [11] * groups},
    }


def robust_least_squares(rng: Generator, features: int) -> Json:
    """The least worst residual |Ax - b| + rho |(x, 1)| (El Ghaoui and Lebret, 1997)."""
    rows = 3 * features
    A, b = regression_data(rng, rows, rng.standard_normal(features))
    pick = sp.eye(features + 2, format="csr")
    x, nothing = pick[:features], sp.csr_matrix((1, features + 2))
    return {
        "q": np.r_[np.zeros(features), 1, 2],
        "G": -sp.vstack([pick[features], A @ x, pick[features + 1], x, nothing], "csr"),
        "h": np.r_[0, -b, np.zeros(features + 1), 1],
        "dims": {"q": [1 + rows, features + 2]},
    }


def denoising(rng: Generator, side: int) -> Json:
    """Total variation of a noisy image: one cone of three rows for each pixel."""
    pixels, inner = side * side, (side - 1) ** 2
    image = np.kron(rng.random((5, 5)), np.ones((side // 5, side // 5)))
    difference, keep = sp.eye(side - 1, side, 1) - sp.eye(side - 1, side), sp.eye(side - 1, side)
    rows = sp.bmat(
        [
            [None, sp.eye(inner)],
            [sp.kron(difference, keep), None],
            [sp.kron(keep, difference), None],
        ],
        "csr",
    )
    return {
        "P": sp.diags(np.r_[np.ones(pixels), np.zeros(inner)]),
        "q": np.r_[-image.ravel() - 0.1 * rng.standard_normal(pixels), np.full(inner, 0.1)],
        "G": -rows[np.arange(3 * inner).reshape(3, -1).T.ravel()],
        "h": np.zeros(3 * inner),
        "dims": {"q": [3] * inner},
    }


SECOND_ORDER_FAMILIES: dict[Callable[[Generator, int], Json], tuple[int, ...]] = {
    portfolio: (20, 200, 5000),
    group_lasso: (20, 200, 2000),
    robust_least_squares: (10, 200, 1500),
    denoising: (10, 50, 200),
}
