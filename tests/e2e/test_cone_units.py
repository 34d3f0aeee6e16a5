"""POST /cone: blocks whose rows are in unlike units, and multipliers without an interior."""

import cone_planted as planted
import numpy as np
import pytest
from cone_check import check

UNDECIDED = {"inaccurate", "iteration_limit"}


def square_within(n):
    """|x|^2 <= t over (x, t), as modelling tools write it: the cone (1 + t, 1 - t, 2x)."""
    t = np.eye(n + 1)[n]
    G = np.vstack([-t, t, -2 * np.eye(n, n + 1)])
    return {"G": G, "h": np.r_[1, 1, np.zeros(n)], "dims": {"q": [n + 2]}}


def ball(radius, **more):
    return square_within(2) | {"q": [3, 4, 0], "ub": [np.inf, np.inf, radius**2]} | more


@pytest.mark.parametrize("radius", [1e-3, 1e3, 1e4, 1e5])
def test_limit_on_a_square(daemon, radius):
    reply = daemon.post("/cone", ball(radius))
    check(ball(radius), reply, "optimal")
    assert reply["objective"] == pytest.approx(-5 * radius, rel=2e-8)


@pytest.mark.parametrize("radius", [1e6, 1e7, 1e8])
def test_limit_on_a_square_that_swamps_the_one(daemon, radius):
    reply = daemon.post("/cone", ball(radius, lb=[-2 * radius, -2 * radius, None]))
    gave_up = radius > 1e6 and reply["status"] == "inaccurate"  # how near depends on the rounding
    assert gave_up or reply["objective"] == pytest.approx(-5 * radius, rel=1e-6)


@pytest.mark.parametrize("radius", 10.0 ** np.arange(-8, 9, 2))
def test_point_outside_a_squared_ball_is_never_feasible(daemon, radius):
    request = ball(radius, q=[0, 0, 0], A=[[1, 1, 0]], b=[3 * radius])
    assert daemon.post("/cone", request)["status"] in UNDECIDED | {"infeasible"}


@pytest.mark.parametrize("size", 10.0 ** np.arange(3, 10))
def test_large_square_is_never_infeasible(daemon, size):
    request = square_within(2) | {"q": [0, 0, 1], "A": [[1, 1, 0]], "b": [2 * size]}
    reply = daemon.post("/cone", request)
    assert reply["status"] in UNDECIDED | {"optimal"}
    assert reply["status"] != "optimal" or reply["objective"] == pytest.approx(2 * size**2)


@pytest.mark.parametrize("limit", [1e3, 1e4, 1e5, 1e6])
def test_small_reciprocal_is_not_taken_for_zero(daemon, limit):
    """The least t with t x >= 1 and x <= limit."""
    G = [[-1, -1], [-1, 1], [0, 0]]
    request = {"q": [1, 0], "G": G, "h": [0, 0, 2], "ub": [None, limit], "dims": {"q": [3]}}
    assert daemon.post("/cone", request)["objective"] == pytest.approx(1 / limit, rel=1e-6)


@pytest.mark.parametrize("size", [1e-200, 1e-170])
def test_cone_whose_squares_underflow(daemon, size):
    request = {"q": [1], "G": [[0], [size]], "h": [size, 0], "dims": {"q": [2]}}
    reply = daemon.post("/cone", request)
    assert reply["status"] in UNDECIDED or reply.get("objective") == pytest.approx(-1)


def symmetric_units(order):
    pairs = zip(*np.tril_indices(order), strict=True)
    return np.array([np.sign(U + U.T) for U in (np.outer(*np.eye(order)[[*p]]) for p in pairs)])


def with_rows_times(request, factors):
    return request | {"G": factors[:, None] * request["G"], "h": factors * request["h"]}


def congruence(order, spread):
    d = spread ** np.linspace(0, 1, order)
    return np.outer(d, d).ravel()


@pytest.mark.parametrize("spread", [1e-7, 1e-5, 1e5, 1e7])
def test_matrix_variable_with_rows_in_unlike_units(daemon, spread):
    """The relaxation of a cut, in X and in DXD."""
    order = 12
    units = symmetric_units(order).reshape(-1, order * order).T
    weights = np.random.default_rng(0).standard_normal(order * order)

    def least(factors):
        entries = factors[:, None] * units
        request = {"q": weights @ entries, "A": entries[:: order + 1], "b": np.ones(order)}
        reply = daemon.post(
            "/cone", request | {"G": -units, "h": 0 * weights, "dims": {"s": [order]}}
        )
        assert reply["status"] == "optimal"
        return reply["objective"]

    assert least(congruence(order, spread)) == pytest.approx(least(congruence(order, 1)), rel=1e-7)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("spread", [1e-8, 1e8])
def test_inequality_with_rows_in_unlike_units(daemon, seed, spread):
    """The least largest eigenvalue, which a large row must not make look unbounded."""
    dims = {"s": [6]}
    rows = planted.random_rows(np.random.default_rng(seed), dims, 4, 1)
    G, h, factors = np.c_[rows[:, 1:], -np.eye(6).ravel()], rows[:, 0], congruence(6, spread)
    request = {"q": [0, 0, 0, 1], "G": G, "h": h, "dims": dims}
    reply = daemon.post("/cone", with_rows_times(request, factors))
    assert reply["status"] == "optimal"
    assert reply["objective"] == pytest.approx(daemon.post("/cone", request)["objective"], rel=1e-7)


PLANTS = {
    "optimal": lambda seed: planted.with_optimum(seed)[0],
    "infeasible": planted.without_feasible_point,
    "unbounded": planted.with_ray,
}


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.parametrize("status", PLANTS)
def test_answer_holds_whatever_units_the_rows_came_in(daemon, status, seed):
    request = PLANTS[status](seed)
    factors = planted.row_units(request["dims"], seed, 1e4)
    reply = daemon.post("/cone", with_rows_times(request, factors))
    if reply["status"] == "optimal":
        reply |= {"s": reply["s"] / factors, "z": reply["z"] * factors}
    if reply["status"] == "infeasible":
        reply["certificate"]["z"] *= factors
    if status == "optimal" or reply["status"] not in UNDECIDED:
        check(request, reply, status)


@pytest.mark.parametrize("deviations", [[1e3, 1, 1e-3], [1e5, 1, 0.01], [1e6, 1, 0.01]])
def test_constants_of_unlike_sizes_are_not_taken_for_units(daemon, deviations):
    """The largest eigenvalue of a covariance matrix."""
    C = np.array([[1, 0.5, 0.3], [0.5, 1, 0.4], [0.3, 0.4, 1]]) * np.outer(deviations, deviations)
    request = {"q": [1], "G": -np.eye(3).reshape(9, 1), "h": -C.ravel(), "dims": {"s": [3]}}
    reply = daemon.post("/cone", request)
    assert reply["status"] == "optimal"
    assert reply["objective"] == pytest.approx(np.linalg.eigvalsh(C)[-1], rel=1e-7)


@pytest.mark.parametrize("margin", [1e-6, 1e-9, 1e-12, 1e-17])
@pytest.mark.parametrize("ridge", [0, 1e-10])
def test_tiny_margin_or_cost_is_not_taken_for_a_unit(daemon, margin, ridge):
    """The bounded real lemma for 1 / (s^2 + s + 1), whose squared gain is 4/3."""
    A, B = np.array([[0, 1], [-1, -1]]), np.array([[0], [1]])
    columns = [
        np.r_[-P.ravel(), np.block([[A.T @ P + P @ A, P @ B], [B.T @ P, 0]]).ravel()]
        for P in symmetric_units(2)
    ]
    G = np.transpose([*columns, -np.eye(13)[-1]])
    h = -np.eye(13)[4] - margin * np.r_[np.eye(2).ravel(), np.eye(3).ravel()]
    reply = daemon.post("/cone", {"q": [ridge] * 3 + [1], "G": G, "h": h, "dims": {"s": [2, 3]}})
    assert (reply["status"], reply["objective"]) == ("optimal", pytest.approx(4 / 3, rel=1e-5))


@pytest.mark.parametrize("unit", [1e-3, 1e-6, 1e-9])
def test_small_row_with_a_constant_diagonal_stops_a_ray(daemon, unit):
    """[[1 + x, x], [x, 1]] is semidefinite up to the golden ratio."""
    factors = congruence(2, unit)
    request = {"q": [-1], "G": -factors * [1, 1, 1, 0], "h": factors * [1, 0, 0, 1]}
    reply = daemon.post("/cone", request | {"dims": {"s": [2]}})
    assert (reply["status"], reply.get("x")) == ("optimal", [pytest.approx((1 + 5**0.5) / 2)])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("order", [4, 10])
@pytest.mark.parametrize(("margin", "bound"), [(1, np.inf), (1e-6, 1e7)])
def test_unstable_system_has_no_lyapunov_function(daemon, order, seed, margin, bound):
    """The certificate lies on the unstable modes, so it is singular."""
    A = np.random.default_rng(seed).standard_normal((order, order))
    A -= (np.linalg.eigvals(A).real.max() - 0.1) * np.eye(order)
    P = symmetric_units(order)
    G = np.concatenate([-P, A.T @ P + P @ A], axis=1).reshape(len(P), -1).T
    h = -margin * np.tile(np.eye(order).ravel(), 2)
    request = {"q": np.zeros(len(P)), "G": G, "h": h, "dims": {"s": [order, order]}}
    request |= {"lb": -bound, "ub": bound}
    check(request, daemon.post("/cone", request), "infeasible")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("bound", [1e6, 1e12])
def test_loose_bounds_change_nothing(daemon, seed, bound):
    request, objective = planted.with_matrix_variable(seed, 6)
    request |= {"lb": np.maximum(request["lb"], -bound), "ub": bound}
    reply = daemon.post("/cone", request)
    check(request, reply, "optimal")
    assert reply["objective"] == pytest.approx(objective, rel=1e-7)


# Small problems, each with the powers of two of its variables and of its rows.
FAR_APART = {
    "unbounded": (
        {"P": 4 * np.outer([1, -1, 0, 1], [1, -1, 0, 1]), "q": [-2, 0, 0, 2], "dims": {"s": [2]}}
        | {"G": [[0, 0, 0, 0], [0, 0, 0, 2], [0, 0, 0, 2], [-4, 0, -4, 0]], "h": [2, -1, -1, 2]}
        | {"A": [[1, 0, -1, 1]], "b": [0]},
        [12, 13, 15, -22],
        [40, 13, 13, -14],
    ),
    "infeasible": (
        {"P": np.zeros((2, 2)), "q": [0, 0], "A": [[0, 0]], "b": [0], "h": [3, -1, 0, 0, 5, -3]}
        | {"G": [[0, 0], [2, 0], [0, 0], [0, 0], [-2, -4], [0, 2]]}
        | {"dims": {"q": [1], "s": [2, 1]}},
        [-13, -23],
        [9, 10, -11, -11, -32, -44],
    ),
    "optimal": (
        {"P": np.outer([1, 0, -2, -1], [1, 0, -2, -1]), "q": [-2, -1, 0, 0], "b": [2]}
        | {"G": [[1, 1, -1, 0], [4, 0, 0, 0], [0, -2, 0, 0], [0, -2, 0, 0], [-2, 2, -4, -2]]}
        | {"h": [1, 4, 0, 0, 2], "A": [[0, 2, 0, 0]], "dims": {"l": 1, "s": [2]}},
        [-1, 17, 12, 23],
        [15, 8, -9, -9, -26],
    ),
    "optimal, with a ray that a small row stops": (
        {"P": np.zeros((3, 3)), "q": [0, -2, 0], "A": [[0, 0, 0]], "b": [0], "dims": {"s": [3]}}
        | {"h": [0, 0, -1, 0, 2, -2, -1, -2, 4]}
        | {
            "G": np.transpose(
                [
                    [0, 2, -2, 2, 0, 1, -2, 1, 0],
                    [-4, 0, 1, 0, -2, 0, 1, 0, 0],
                    [0, 1, 2, 1, 0, -1, 2, -1, 0],
                ]
            )
        },
        [11, 11, -15],
        [26, -9, 3, -9, -44, -32, 3, -32, -20],
    ),
    "infeasible, with a far point that hides a small row": (
        {
            "P": np.zeros((2, 2)),
            "q": [0, 0],
            "A": [[0, 0]],
            "b": [0],
            "dims": {"l": 2, "q": [2], "s": [1, 3]},
        }
        | {
            "G": np.transpose(
                [
                    [0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0],
                    [0, 2, -1, -1, 2, 4, 0, -2, 0, 0, 0, -2, 0, 4],
                ]
            )
        }
        | {"h": [1, 2, 0, 0, 2, 0, 0, 2, 0, 2, -1, 2, -1, 0]},
        [-13, -17],
        [-21, -17, 9, 9, 4, 8, 32, -3, 32, 56, 21, -3, 21, -14],
    ),
    "unbounded, with a certificate that a small row spoils": (
        {
            "P": np.zeros((4, 4)),
            "q": [-2, 2, -2, 0],
            "A": [[0] * 4],
            "b": [0],
            "dims": {"l": 2, "s": [2]},
        }
        | {
            "G": [
                [0, 0, -1, 2],
                [-2, 0, 0, 0],
                [0, -4, 0, 2],
                [1, 0, 2, 0],
                [1, 0, 2, 0],
                [2, 0, -4, -2],
            ]
        }
        | {"h": [2, 0, 0, 0, 0, -4]},
        [-14, 2, 8, -16],
        [16, -26, 4, -25, -25, -54],
    ),
}


@pytest.mark.parametrize("case", FAR_APART)
def test_units_far_apart_give_no_other_answer(daemon, case):
    request, *powers = FAR_APART[case]
    columns, rows = (2.0 ** np.array(exponents) for exponents in powers)
    scaled = {name: request[name] * columns for name in ("q", "A")} | {"h": request["h"] * rows}
    scaled |= {"P": request["P"] * np.outer(columns, columns)}
    scaled |= {"G": request["G"] * np.outer(rows, columns)}
    status = case.split(",")[0]
    plain, reply = daemon.post("/cone", request), daemon.post("/cone", request | scaled)
    assert plain["status"] == status
    if reply["status"] not in UNDECIDED:
        assert reply["status"] == status
        assert reply.get("objective") == pytest.approx(plain.get("objective"), rel=1e-6)
