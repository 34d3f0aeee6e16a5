"""A solver for CVXPY: problem.solve(solver=Convexd(url))."""

import math
from typing import Any

import cvxpy.settings as keys
import numpy as np
import scipy.sparse as sp
from cvxpy.constraints import PSD, SOC, ExpCone, PowCone3D, PowConeND
from cvxpy.error import SolverError
from cvxpy.reductions.solution import Solution as CvxpySolution
from cvxpy.reductions.solvers.conic_solvers.conic_solver import ConicSolver
from cvxpy.reductions.solvers.utilities import extract_dual_value, get_dual_values

from .client import Client
from .errors import ConvexdError
from .replies import Json, Solution

STATUSES = {
    "optimal": keys.OPTIMAL,
    "infeasible": keys.INFEASIBLE,
    "unbounded": keys.UNBOUNDED,
    "inaccurate": keys.OPTIMAL_INACCURATE,
    "time_limit": keys.USER_LIMIT,
    "iteration_limit": keys.USER_LIMIT,
}
MISSING_CONES = {
    ExpCone: "exponential cone, as log, exp, entr and geometric programs do",
    PowCone3D: "power cone",
    PowConeND: "power cone",
}
SMALL = 1000  # entries, up to which NumPy handles a matrix sooner than SciPy builds one
NEARLY = 1e-4  # the relative error up to which an inaccurate point is worth returning


class Convexd(ConicSolver):  # type: ignore[misc]
    """Solves linear, quadratic, second-order and semidefinite models. Takes a URL or a Client.

    solve() passes on tolerance, absolute_tolerance, max_iterations and time_limit. With job=True,
    the solve runs as a job. problem.solver_stats.extra_stats is the daemon's reply."""

    SUPPORTED_CONSTRAINTS = (*ConicSolver.SUPPORTED_CONSTRAINTS, SOC, PSD)
    # Bounds come as rows of one entry, which the daemon turns back into bounds. For a solver that
    # asks for them apart, CVXPY 1.9 also infers bounds on its own variables, some of them wrong.
    BOUNDED_VARIABLES = False

    def __init__(self, url: str | Client | None = None, key: str | None = None) -> None:
        super().__init__()
        self.client = url if isinstance(url, Client) else Client(url, key)

    def __eq__(self, other: object) -> bool:
        """CVXPY compiles a problem again unless the solver equals the last one."""
        return isinstance(other, Convexd) and self.client.settings == other.client.settings

    def __hash__(self) -> int:
        return hash(self.client.settings)

    def name(self) -> str:
        return "CONVEXD"

    def import_solver(self) -> None:
        """There is nothing more to import."""

    def cite(self, data: Json) -> str:
        return "@misc{convexd, title = {convexd}}"

    def supports_quad_obj(self) -> bool:
        return True

    def can_solve(self, problem_form: Any) -> bool:
        """CVXPY would approximate a power cone, and the answer would be another problem's."""
        for cone in problem_form.cones(quad_obj=problem_form.has_quadratic_objective()):
            if cone in MISSING_CONES:
                raise SolverError(
                    f"This model needs the {MISSING_CONES[cone]}. convexd has only linear, "
                    "second-order and semidefinite cones. Use another solver, such as Clarabel."
                )
        return bool(super().can_solve(problem_form))

    def solve_via_data(
        self,
        data: Json,
        warm_start: bool,
        verbose: bool,
        solver_opts: Json,
        solver_cache: Json | None = None,
    ) -> Solution:
        options = dict(solver_opts or {})
        options.pop("use_quad_obj", None)  # CVXPY's own
        as_job = options.pop("job", False)
        fields, order = request_of(data)
        route: Any = self.client.cone if "dims" in fields else self.client.qp
        try:
            if as_job:
                reply = route.submit(**fields, options=options).wait(progress=verbose or None)
            else:
                reply = route(**fields, options=options)
        except ConvexdError as error:
            raise SolverError(str(error)) from error
        if verbose:
            print(f"convexd: {reply['status']} after {reply['iterations']} iterations")
        if reply["status"] == "inaccurate" and not is_nearly_optimal(fields, reply):
            raise SolverError(
                "convexd found neither an optimum nor a proof that there is none. Its best point "
                f"has the residuals {reply['residuals']}. Rescale the model, or loosen tolerance."
            )
        multipliers = reply.get("certificate", reply)
        if order is not None and "z" in multipliers:
            multipliers["z"] = multipliers["z"][np.argsort(order)]
        solution: Solution = reply
        return solution

    def invert(self, solution: Solution, inverse_data: Any) -> CvxpySolution:
        stats = {
            keys.SOLVE_TIME: solution["timing"]["solve"],
            keys.SETUP_TIME: solution["timing"]["parse"],
            keys.NUM_ITERS: solution["iterations"],
            keys.EXTRA_STATS: solution,
        }
        multipliers: Any = solution.get("certificate", solution)
        duals: dict[int, Any] = {}
        if "z" in multipliers:
            for name, kind in (("y", self.EQ_CONSTR), ("z", self.NEQ_CONSTR)):
                duals |= get_dual_values(multipliers[name], extract_dual_value, inverse_data[kind])
            for each in inverse_data[self.NEQ_CONSTR]:
                if (
                    isinstance(each, PSD) and math.prod(each.shape[:-2]) > 1
                ):  # CVXPY shapes the others
                    duals[each.id] = duals[each.id].reshape(each.shape, order="F")
        status = STATUSES[solution["status"]]
        if "x" not in solution:
            value = np.inf if status == keys.INFEASIBLE else -np.inf
            return CvxpySolution(status, value, {}, duals, stats)
        value = np.float64(solution["objective"]) + inverse_data[keys.OFFSET]
        return CvxpySolution(
            status, value, {inverse_data[self.VAR_ID]: solution["x"]}, duals, stats
        )


def request_of(data: Json) -> tuple[Json, Any]:
    """The fields for CVXPY's b - Ax in cones, whose first rows are equalities. With semidefinite
    blocks, also which of CVXPY's inequality rows each of ours is."""
    dims, right = data[ConicSolver.DIMS], data[keys.B]
    fields = {"P": data.get(keys.P), "q": data[keys.C]}
    fields["b"], fields["h"] = right[: dims.zero], right[dims.zero :]
    fields["A"], fields["G"] = split_rows(data[keys.A], dims.zero)
    if dims.soc or dims.psd:
        fields["dims"] = {"l": dims.nonneg, "q": np.array(dims.soc), "s": np.array(dims.psd)}
    if not dims.psd:
        return fields, None
    order, mirrors = block_rows(dims.nonneg + sum(dims.soc), data[keys.PARAM_PROB].constr_map[PSD])
    G = fields["G"].tocsr() if sp.issparse(fields["G"]) else fields["G"]
    for name, rows in (("G", G), ("h", fields["h"])):
        fields[name] = (rows[order] + rows[mirrors]) * 0.5  # CVXPY constrains (X + X')/2
    return fields, order


def split_rows(matrix: Any, count: int) -> tuple[Any, Any]:
    """The first rows and the others, without the cost of SciPy's slicing."""
    rows, columns = matrix.shape
    if rows * columns <= SMALL:
        dense = matrix.toarray()
        return dense[:count], dense[count:]
    if count in (0, rows):
        return matrix if count else None, matrix if count < rows else None
    matrix = matrix.tocsr()
    middle = matrix.indptr[count]
    first = (matrix.data[:middle], matrix.indices[:middle], matrix.indptr[: count + 1])
    others = (matrix.data[middle:], matrix.indices[middle:], matrix.indptr[count:] - middle)
    return sp.csr_array(first, (count, columns)), sp.csr_array(others, (rows - count, columns))


def block_rows(start: int, constraints: list[Any]) -> tuple[Any, Any]:
    """For each of our rows, CVXPY's row and its mirror image. CVXPY interleaves the matrices of a
    stack, since it flattens the first axis fastest."""
    order, mirrors = [np.arange(start)], [np.arange(start)]
    for constraint in constraints:
        side = constraint.args[0].shape[-1]
        stack = start + np.arange(constraint.size).reshape(side, side, -1)  # column, row, matrix
        order.append(stack.transpose(2, 0, 1).ravel())
        mirrors.append(stack.transpose(2, 1, 0).ravel())
        start += constraint.size
    return np.concatenate(order), np.concatenate(mirrors)


def is_nearly_optimal(fields: Json, reply: Solution) -> bool:
    """Each residual beside the size of its right-hand side. Not beside that of the point, which
    runs away where there is no optimum."""

    def size(*vectors: Any) -> float:
        entries = np.abs(np.concatenate(vectors))
        return float(entries[entries < 1e20].max(initial=1))

    sizes = {
        "primal": size(fields["h"], fields["b"]),
        "dual": size(fields["q"]),
        "gap": size([np.float64(reply["objective"])]),
    }
    residuals = reply["residuals"]
    return all(np.float64(residuals[name]) <= NEARLY * sizes[name] for name in sizes)
