"""The daemon's replies under the keys, and with the scaling, of CVXOPT's results."""

import importlib
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from .cones import Cones
from .replies import Floats, Json, Solution

PRIMAL_PROOF = "residual as primal infeasibility certificate"
DUAL_PROOF = "residual as dual infeasibility certificate"
KEYS = (
    *("x", "s", "y", "z", "primal objective", "dual objective", "gap", "relative gap"),
    *("primal infeasibility", "dual infeasibility", "primal slack", "dual slack"),
)


def size(*vectors: Floats) -> float:
    """What CVXOPT divides a residual by."""
    return max(1.0, math.sqrt(sum(float(vector @ vector) for vector in vectors)))


def blank(reply: Solution) -> Json:
    status = "optimal" if reply["status"] == "optimal" else "unknown"
    known = {"status": status, "iterations": reply["iterations"], "convexd": reply}
    return dict.fromkeys(KEYS) | known


def of_point(problem: Json, cones: Cones, reply: Solution) -> Json:
    s, z, residuals = reply["s"], reply["z"], reply["residuals"]
    primal, dual = number(reply["objective"]), number(reply["dual_objective"])
    bounded = s < np.inf
    gap = float(s[bounded] @ z[bounded])
    return blank(reply) | {
        "x": reply["x"],
        "s": s,
        "y": reply["y"],
        "z": z,
        "primal objective": primal,
        "dual objective": dual,
        "gap": gap,
        "relative gap": gap / -primal if primal < 0 else gap / dual if dual > 0 else None,
        "primal infeasibility": number(residuals["primal"])
        / size(problem["h"][bounded], problem["b"]),
        "dual infeasibility": number(residuals["dual"]) / size(problem["q"]),
        "primal slack": cones.slack(s),
        "dual slack": cones.slack(z),
    }


def number(value: float | None) -> float:
    return np.nan if value is None else float(value)


def of_qp(problem: Json, cones: Cones, reply: Solution) -> Json:
    """CVXOPT's coneqp proves nothing: it ends as "unknown", with vectors that scripts may index."""
    if "x" in reply:
        return of_point(problem, cones, reply)
    sizes = {"x": "q", "s": "h", "y": "b", "z": "h"}
    vectors = {name: np.full(len(problem[like]), np.nan) for name, like in sizes.items()}
    return blank(reply) | dict.fromkeys(KEYS, np.nan) | vectors | {"relative gap": None}


def of_lp(problem: Json, cones: Cones, reply: Solution) -> Json:
    result = blank(reply) | {PRIMAL_PROOF: None, DUAL_PROOF: None}
    if reply["status"] == "infeasible":
        return result | of_multipliers(problem, cones, reply["certificate"])
    if reply["status"] == "unbounded":
        return result | of_direction(problem, cones, reply["certificate"]["x"])
    return result | of_point(problem, cones, reply)


def times(matrix: Any, x: Floats) -> Any:
    return np.zeros(0) if matrix is None else matrix.reshape(-1, len(x)) @ x


def of_multipliers(problem: Json, cones: Cones, certificate: dict[str, Floats]) -> Json:
    """Scaled so that h'z + b'y = -1."""
    y, z = certificate["y"], certificate["z"]
    weights = lower_weights(cones)
    scale = -((weights * z)[z != 0] @ problem["h"][z != 0] + y @ problem["b"])
    y, z = y / scale, z / scale
    pairs = ((problem["G"], weights * z), (problem["A"], y))
    residual = sum(M.reshape(len(w), -1).T @ w for M, w in pairs if len(w))
    return {
        "status": "primal infeasible",
        "y": y,
        "z": z,
        "dual objective": 1.0,
        "dual slack": cones.slack(z),
        PRIMAL_PROOF: float(np.linalg.norm(residual)) / size(problem["q"]),
    }


def of_direction(problem: Json, cones: Cones, x: Floats) -> Json:
    """Scaled so that c'x = -1."""
    x = x / -(problem["q"] @ x)
    mirrors = cones.mirrors()
    s = -times(problem["G"], x)[np.minimum(mirrors, np.arange(len(mirrors)))]
    return {
        "status": "dual infeasible",
        "x": x,
        "s": s,
        "primal objective": -1.0,
        "primal slack": cones.slack(s),
        DUAL_PROOF: float(np.linalg.norm(times(problem["A"], x))) / size(problem["b"]),
    }


def lower_weights(cones: Cones) -> Any:
    """With these, a sum over rows reads only lower triangles: 2 below a diagonal, and 0 above."""
    mirrors = cones.mirrors()
    return 1 + np.sign(mirrors - np.arange(len(mirrors)))


def split(result: Json, kind: str, cones: Cones) -> None:
    """Replaces s by sl and the list sq or ss, as socp and sdp do, and z likewise."""
    blocks = cones.second_order if kind == "q" else cones.semidefinite
    for name in "sz":
        rows = result.pop(name)
        result[name + "l"] = None if rows is None else rows[: cones.linear]
        result[name + kind] = None if rows is None else list(blocks(rows))


def in_kind(result: Json, arguments: Iterable[Any]) -> Json:
    """With CVXOPT's matrices for arrays, if the caller uses them."""
    if not any(type(argument).__module__ == "cvxopt.base" for argument in arguments):
        return result
    matrix = importlib.import_module("cvxopt").matrix

    def convert(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(convert, value))
        return matrix(value) if isinstance(value, np.ndarray) else value

    return {key: convert(value) for key, value in result.items()}
