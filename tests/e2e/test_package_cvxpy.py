"""The CVXPY solver beside Clarabel: values, variables and the duals of every constraint."""

import importlib

import numpy as np
import pytest
from package_support import url_of

cp = pytest.importorskip("cvxpy")
Convexd = importlib.import_module("convexd.cvxpy").Convexd
pytestmark = pytest.mark.clients
TIGHT = {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10, "tol_feas": 1e-10}


@pytest.fixture
def solver(daemon):
    return Convexd(url_of(daemon))


def linear(normal):
    x = cp.Variable(5)
    constraints = [normal(2, 5) @ x == 0.3, x >= -1, cp.NonNeg(2 - x), cp.sum(x) <= 1]
    return cp.Maximize(normal(5) @ x + 7), constraints


def unconstrained(normal):
    return cp.Minimize(cp.sum_squares(normal(8, 3) @ cp.Variable(3) - normal(8))), []


def quadratic(normal):
    x, root = cp.Variable(6, bounds=[-0.2, np.linspace(0.1, 1, 6)]), normal(6, 6)
    objective = cp.quad_form(x, root @ root.T) + 5 * normal(6) @ x - 3
    return cp.Minimize(objective), [cp.sum(x) == 1, normal(3, 6) @ x <= 1]


def matrix_rows(normal):
    X = cp.Variable((3, 4), nonneg=True)
    objective = cp.sum_squares(X - normal(3, 4)) + cp.norm1(X)
    return cp.Minimize(objective), [cp.sum(X, axis=0) == 1, 0.6 + 0.01 * normal(3, 4) >= X]


def second_order(normal):
    x, X = cp.Variable(4), cp.Variable((3, 2))
    constraints = [
        cp.norm(normal(3, 4) @ x - 1) <= 1.5,
        cp.SOC(x[0] + 2, x[1:]),
        cp.SOC(x[:2] + 1, X, axis=0),
        cp.SOC(np.ones(3), X, axis=1),
        cp.quad_over_lin(x, 2) <= 3,
        x[3] == X[0, 0],
    ]
    objective = cp.sum_squares(X - 3 * normal(3, 2)) + cp.sum_squares(x - 3 * normal(4))
    return cp.Minimize(objective), constraints


def semidefinite(normal):
    X, C = cp.Variable((4, 4), symmetric=True), normal(4, 4)
    return cp.Minimize(cp.sum_squares(X - C - C.T)), [X >> 0, cp.diag(X) == 1, X[0, 1] <= 0.1]


def unsymmetric_block(normal):
    X = cp.Variable((3, 3))
    return cp.Minimize(cp.sum_squares(X - normal(3, 3))), [X >> normal(3, 3), cp.norm(X[0]) <= 9]


def stacked_blocks(normal):
    X, Y = cp.Variable((2, 3, 3)), cp.Variable((2, 2), symmetric=True)
    objective = cp.sum_squares(X - normal(2, 3, 3)) + cp.sum_squares(Y - normal(2, 2))
    return cp.Minimize(objective), [X >> 0, Y >> np.eye(2), Y[0, 1] >= 0.2]


def attributes(normal):
    X, Y = cp.Variable((3, 3), PSD=True), cp.Variable((3, 3), symmetric=True, nonneg=True)
    objective = cp.sum_squares(X - normal(3, 3)) + cp.sum_squares(Y - normal(3, 3))
    return cp.Minimize(objective + cp.lambda_max(X)), [cp.trace(X) == 2]


def hermitian(normal):
    X, C = cp.Variable((3, 3), hermitian=True), normal(3, 3) + 1j * normal(3, 3)
    return cp.Minimize(cp.real(cp.trace((C + C.conj().T) @ X))), [X >> 0, cp.real(cp.trace(X)) == 1]


def hinges(normal):
    """CVXPY 1.9 infers that these hinges are constant, for a solver that takes bounds."""
    X, D = cp.Variable((2, 2)), normal(6, 2)
    distances = cp.sum(cp.multiply(D @ X, D), axis=1)
    return cp.Minimize(cp.sum(cp.pos(1 - distances)) + cp.sum_squares(X)), []


def values(problem):
    duals = [dual.value for each in problem.constraints for dual in each.dual_variables]
    return [np.array(value) for value in [each.value for each in problem.variables()] + duals]


@pytest.mark.parametrize(("seed", "small"), [(0, 0), (1, 0), (2, 10**6)])
@pytest.mark.parametrize(
    "model",
    [
        *(linear, unconstrained, quadratic, matrix_rows, second_order, semidefinite),
        *(unsymmetric_block, stacked_blocks, attributes, hermitian, hinges),
    ],
)
@pytest.mark.filterwarnings("ignore:.*(backend|inaccurate):UserWarning")
def test_agrees_with_clarabel(solver, model, seed, small, monkeypatch):
    monkeypatch.setattr("convexd.cvxpy.SMALL", small)  # so that rows go both sparse and dense
    rng = np.random.default_rng(seed)
    problem = cp.Problem(*model(lambda *shape: rng.standard_normal(shape)))
    problem.solve(solver=solver, tolerance=1e-9)
    status, value, ours = problem.status, problem.solution.opt_val, values(problem)
    assert status == cp.OPTIMAL
    assert value == pytest.approx(problem.solve(solver=cp.CLARABEL, **TIGHT), rel=1e-7, abs=1e-7)
    for got, expected in zip(ours, values(problem), strict=True):
        assert got.shape == expected.shape
        assert got == pytest.approx(expected, abs=1e-3)


def test_objective_stays_quadratic_and_bounds_are_met_exactly(solver):
    x = cp.Variable(2, bounds=[0, 1])
    problem = cp.Problem(cp.Minimize(cp.sum_squares(x) - [8, -8] @ x))
    problem.solve(solver=solver)
    reply = problem.solver_stats.extra_stats
    assert (list(x.value), len(reply["x"])) == ([1, 0], 2)
    assert problem.solve(solver=solver, use_quad_obj=False) == pytest.approx(-7)


def test_parameters_are_solved_again_without_compiling(daemon):
    target, top = cp.Parameter(2), cp.Parameter()
    x = cp.Variable(2, bounds=[0, top])
    problem, chains = cp.Problem(cp.Minimize(cp.sum_squares(x - target))), []
    for target.value, top.value in (([1, -1], 2), ([5, 1], 3)):
        problem.solve(solver=Convexd(url_of(daemon)))
        assert x.value == pytest.approx(np.clip(target.value, 0, top.value))
        chains.append(problem.get_problem_data(Convexd(url_of(daemon)))[1])
    assert chains[0] is chains[1]


def test_infeasible_and_unbounded(solver):
    x = cp.Variable(2)
    clash = [cp.norm(x) <= 1, x[0] >= 2]
    assert cp.Problem(cp.Maximize(x[1]), clash).solve(solver=solver) == -np.inf
    assert x.value is None
    assert clash[1].dual_value > 0
    problem = cp.Problem(cp.Maximize(x[1]), clash[1:])
    assert (problem.solve(solver=solver), problem.status) == (np.inf, cp.UNBOUNDED)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"max_iterations": 1}, cp.USER_LIMIT),
        ({"time_limit": 1e-9}, cp.USER_LIMIT),
        ({"absolute_tolerance": 1e-300}, cp.OPTIMAL_INACCURATE),
    ],
)
def test_an_unfinished_solve_is_not_optimal(solver, options, status):
    rng = np.random.default_rng(0)
    problem = cp.Problem(*second_order(lambda *shape: rng.standard_normal(shape)))
    with pytest.warns(UserWarning, match="inaccurate"):
        problem.solve(solver=solver, **options)
    assert problem.status == status


def test_a_point_far_from_any_optimum_is_an_error(solver):
    X = cp.Variable((2, 2), PSD=True)  # unbounded along a parabola, so no direction proves it
    problem = cp.Problem(cp.Minimize(X[0, 1]), [X[0, 0] == 1])
    with pytest.raises(cp.SolverError, match="neither an optimum nor a proof"):
        problem.solve(solver=solver)


def test_job_and_unknown_option(solver, daemon):
    problem = cp.Problem(cp.Minimize(cp.norm(cp.Variable(2) - 1) + 3))
    assert problem.solve(solver=solver, job=True, verbose=True) == pytest.approx(3)
    assert daemon.get("/jobs")["jobs"][0]["route"] == "/cone"
    with pytest.raises(cp.SolverError, match="/options/eps"):
        problem.solve(solver=solver, eps=1e-3)


def test_other_models_are_refused(solver):
    x = cp.Variable(3)
    for reason, constraint in [
        ("exponential cone", cp.exp(x) <= 2),
        ("power cone", cp.PowCone3D(x[0], x[1], x[2], 0.3)),
        ("power cone", cp.PowConeND(x[:2], x[2], np.array([0.3, 0.7]))),
        ("mixed-integer", x == cp.Variable(3, integer=True)),
    ]:
        with pytest.raises(cp.SolverError, match=reason):
            cp.Problem(cp.Minimize(x[0]), [constraint]).solve(solver=solver)
