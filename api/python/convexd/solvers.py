"""CVXOPT's solvers, run by convexd: `from convexd import solvers` for `from cvxopt import solvers`.

Vectors come back as cvxopt.matrix if any argument was one, and as NumPy arrays otherwise. The
arguments that choose CVXOPT's method or its start are accepted and have no effect."""

import functools
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from . import cvxopt_results as results
from .calls import Array
from .client import Client
from .cones import Cones
from .encoding import from_cvxopt, vector
from .errors import ConvexdError, warn
from .replies import Json, Solution

options: Json = {}
client: Client | None = None  # by default, that of CONVEXD_URL and CONVEXD_KEY

Dims = Mapping[str, Any] | None
Options = Mapping[str, Any] | None


def coneqp(
    P: Array,
    q: Array,
    G: Array = None,
    h: Array = None,
    dims: Dims = None,
    A: Array = None,
    b: Array = None,
    initvals: object = None,
    kktsolver: object = None,
    *,
    options: Options = None,
    **unused: object,
) -> Json:
    """Minimises x'Px/2 + q'x subject to Ax = b, with h - Gx in the cones of dims."""
    problem = _problem(P=P, q=q, G=G, h=h, A=A, b=b)
    cones = Cones.of(dims, len(problem["h"]))
    result = results.of_qp(problem, cones, _solve(problem, cones, options))
    return results.in_kind(result, (P, q, G, h, A, b))


def qp(
    P: Array,
    q: Array,
    G: Array = None,
    h: Array = None,
    A: Array = None,
    b: Array = None,
    solver: object = None,
    kktsolver: object = None,
    initvals: object = None,
    *,
    options: Options = None,
    **unused: object,
) -> Json:
    """Minimises x'Px/2 + q'x subject to Gx <= h and Ax = b."""
    return coneqp(P, q, G, h, None, A, b, options=options)


def conelp(
    c: Array,
    G: Array,
    h: Array,
    dims: Dims = None,
    A: Array = None,
    b: Array = None,
    primalstart: object = None,
    dualstart: object = None,
    kktsolver: object = None,
    *,
    options: Options = None,
    **unused: object,
) -> Json:
    """Minimises c'x subject to Ax = b, with h - Gx in the cones of dims."""
    return results.in_kind(_conelp(c, G, h, dims, A, b, options), (c, G, h, A, b))


def lp(
    c: Array,
    G: Array,
    h: Array,
    A: Array = None,
    b: Array = None,
    kktsolver: object = None,
    solver: object = None,
    primalstart: object = None,
    dualstart: object = None,
    *,
    options: Options = None,
    **unused: object,
) -> Json:
    """Minimises c'x subject to Gx <= h and Ax = b."""
    return conelp(c, G, h, None, A, b, options=options)


def socp(
    c: Array,
    Gl: Array = None,
    hl: Array = None,
    Gq: Sequence[Array] | None = None,
    hq: Sequence[Array] | None = None,
    A: Array = None,
    b: Array = None,
    kktsolver: object = None,
    solver: object = None,
    primalstart: object = None,
    dualstart: object = None,
    *,
    options: Options = None,
    **unused: object,
) -> Json:
    """Like lp, with each hq[k] - Gq[k] x in a second-order cone."""
    return _by_blocks("q", c, [Gl, *(Gq or ())], [hl, *(hq or ())], A, b, options)


def sdp(
    c: Array,
    Gl: Array = None,
    hl: Array = None,
    Gs: Sequence[Array] | None = None,
    hs: Sequence[Array] | None = None,
    A: Array = None,
    b: Array = None,
    kktsolver: object = None,
    solver: object = None,
    primalstart: object = None,
    dualstart: object = None,
    *,
    options: Options = None,
    **unused: object,
) -> Json:
    """Like lp, with each hs[k] - mat(Gs[k] x) positive semidefinite."""
    return _by_blocks("s", c, [Gl, *(Gs or ())], [hl, *(hs or ())], A, b, options)


def _conelp(c: Array, G: Array, h: Array, dims: Dims, A: Array, b: Array, given: Options) -> Json:
    problem = _problem(P=None, q=c, G=G, h=h, A=A, b=b)
    cones = Cones.of(dims, len(problem["h"]))
    return results.of_lp(problem, cones, _solve(problem, cones, given))


def _by_blocks(
    kind: str, c: Array, Gs: list[Array], hs: list[Array], A: Array, b: Array, given: Options
) -> Json:
    """The first of Gs and hs are the linear rows."""
    sides = [_dense(h).ravel("F") for h in hs]
    blocks = [sp.csr_array((0, _dense(c).size) if G is None else _matrix("G", G)) for G in Gs]
    if [G.shape[0] for G in blocks] != list(map(len, sides)):
        raise TypeError(f"Gl and each of G{kind} need a row for each entry of hl and h{kind}.")
    sizes = [len(side) if kind == "q" else round(len(side) ** 0.5) for side in sides[1:]]
    dims = {"l": len(sides[0]), kind: sizes}
    result = _conelp(c, sp.vstack(blocks), np.concatenate(sides), dims, A, b, given)
    results.split(result, kind, Cones.of(dims, 0))
    return results.in_kind(result, (c, A, b, *Gs, *hs))


def _dense(value: Array) -> Any:
    return np.zeros(0) if value is None else np.asarray(vector(value), float)


def _matrix(name: str, value: Array) -> Any:
    if callable(value):
        raise TypeError(f"{name} must be a matrix, as a function cannot be sent to convexd.")
    value = from_cvxopt(value)
    return value if value is None or sp.issparse(value) else np.asarray(value, float)


def _problem(**arrays: Array) -> Json:
    problem = {name: _matrix(name, arrays[name]) for name in "PGA"}
    for name in "qhb":
        entries = _dense(arrays[name])
        problem[name] = entries.ravel() if entries.shape[1:] in ((), (1,)) else entries
    return problem


def _translate(given: Mapping[str, Any]) -> dict[str, float]:
    """CVXOPT stops at feastol, with the gap within abstol or reltol. One test does for all here."""
    names = {"maxiters": "max_iterations", "time_limit": "time_limit"}
    ours = {new: given[old] for old, new in names.items() if old in given}
    feastol, reltol = given.get("feastol", 1e-7), given.get("reltol", 1e-6)
    if reltol <= 0:
        ours["absolute_tolerance"] = min(feastol, given.get("abstol", 1e-7))
    elif "feastol" in given or "reltol" in given:
        ours["tolerance"] = min(feastol, reltol)
    return ours


@functools.lru_cache(maxsize=1)
def _default_client(url: str | None, key: str | None) -> Client:
    return Client(url or None, key)


def _post(problem: Json, cones: Cones, given: Options) -> Solution:
    daemon = client or _default_client(os.environ.get("CONVEXD_URL"), os.environ.get("CONVEXD_KEY"))
    fields: Json = problem | {"options": _translate(options if given is None else given) or None}
    if problem["P"] is not None:
        fields["triangle"] = "lower"
    if cones.q or cones.s or cones.linear != len(problem["h"]):
        return daemon.cone(**fields, dims=cones.dims())
    return daemon.qp(**fields)


def _solve(problem: Json, cones: Cones, given: Options) -> Solution:
    """CVXOPT never reads above a diagonal, whereas the daemon refuses a contradiction there."""
    try:
        return _post(problem, cones, given)
    except ConvexdError as error:
        if not re.match(r"/P/\d|/[Gh]/\d" if cones.s else r"/P/\d", error.pointer):
            raise
        contradiction = error.detail
    if problem["P"] is not None:
        problem["P"] = sp.tril(sp.coo_array(problem["P"]))
    if cones.s:
        is_read = cones.mirrors() >= np.arange(len(problem["h"]))
        problem["G"] = sp.csr_array(problem["G"]).multiply(is_read[:, None])
        problem["h"] = np.where(is_read, problem["h"], 0)
    solution = _post(problem, cones, given)
    warn([f"Only lower triangles were read, as CVXOPT does. Check the data: {contradiction}"])
    return solution
