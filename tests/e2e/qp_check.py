"""Checks a reply against the request with dense linear algebra, sharing no code with the solver."""

import numpy as np
import scipy.optimize

TOLERANCE = 1e-6


class Problem:
    """Every constraint as a row of Cx <= d, with equalities as two rows."""

    def __init__(self, request):
        self.q = np.ravel(request["q"]).astype(float)
        n = len(self.q)
        self.P = np.reshape(request.get("P", np.zeros((n, n))), (n, n)).astype(float)
        G, A = (np.reshape(request.get(key, []), (-1, n)) for key in "GA")
        b = np.ravel(request.get("b", []))
        self.blocks = {
            "G": (G, self._limits(request.get("h", []), len(G), 1)),
            "A": (A, b),
            "-A": (-A, -b),
            "lb": (-np.eye(n), self._limits(request.get("lb"), n, -1)),
            "ub": (np.eye(n), self._limits(request.get("ub"), n, 1)),
        }
        self.C, self.d = (np.concatenate(part) for part in zip(*self.blocks.values(), strict=True))
        self.bounded = np.isfinite(self.d)

    @staticmethod
    def _limits(sent, size, sign):
        values = sign * np.broadcast_to(np.array(sent, float).ravel(), size)
        return np.where(values < 1e20, values, np.inf)

    def multipliers(self, source):
        y = np.array(source["y"])
        weights = np.r_[source["z"], y.clip(0), (-y).clip(0), source["z_lb"], source["z_ub"]]
        assert (weights >= 0).all()
        assert not weights[~self.bounded].any()
        return weights

    def dual_value(self, weights):
        return weights[self.bounded] @ self.d[self.bounded]


def check_optimal(problem, reply):
    P, q, C, d = problem.P, problem.q, problem.C, problem.d
    x, weights = np.array(reply["x"], float), problem.multipliers(reply)
    assert (-x <= problem.blocks["lb"][1]).all()
    assert (x <= problem.blocks["ub"][1]).all()
    rounding = 1e-14 * np.abs(d[problem.bounded]).max(initial=0)
    assert (C @ x - d <= TOLERANCE * np.abs(C).sum(1) * np.abs(x).max() + rounding).all()

    terms = np.abs(P) @ np.abs(x) + np.abs(q) + np.abs(C.T) @ weights
    assert np.abs(P @ x + q + C.T @ weights).max() <= TOLERANCE * terms.max()
    size = np.abs(x) @ terms
    assert abs(x @ P @ x + q @ x + problem.dual_value(weights)) <= TOLERANCE * size
    assert abs(x @ P @ x / 2 + q @ x - reply["objective"]) <= 1e-12 * size

    G, h = problem.blocks["G"]
    assert [slack is None for slack in reply["s"]] == np.isinf(h).tolist()
    for row, limit, slack in zip(G, h, reply["s"], strict=True):
        if slack is not None:
            assert abs(limit - row @ x - slack) <= 1e-12 * (abs(limit) + np.abs(row) @ np.abs(x))


def check_infeasible(problem, reply):
    weights = problem.multipliers(reply["certificate"])
    margin = -problem.dual_value(weights)
    assert margin > 0
    assert np.abs(problem.C.T @ weights).max() <= TOLERANCE * margin

    named = [(each["constraint"], each["index"]) for each in reply["conflict"]]
    named += [("-A", index) for block, index in named if block == "A"]
    rows, limits = ([problem.blocks[block][side][k] for block, k in named] for side in (0, 1))
    program = scipy.optimize.linprog(0 * problem.q, rows, limits, bounds=(None, None))
    assert program.status == 2, "the constraints of the conflict can hold together"


def check_unbounded(problem, reply):
    ray = np.array(reply["certificate"]["x"], float)
    descent = -problem.q @ ray
    assert descent > 0
    assert np.abs(problem.P @ ray).max() <= TOLERANCE * descent
    assert (problem.C[problem.bounded] @ ray <= TOLERANCE * descent).all()


def check(request, reply):
    """Fails unless the reply proves its own status."""
    checks = {
        "optimal": check_optimal,
        "infeasible": check_infeasible,
        "unbounded": check_unbounded,
    }
    assert ("x" in reply) == (reply["status"] == "optimal")
    checks[reply["status"]](Problem(request), reply)


def random_request(seed, n):
    """A feasible, strictly convex problem with every field."""
    rng = np.random.default_rng(seed)
    M, G, A = (rng.standard_normal((rows, n)) for rows in (n, n, n // 4))
    x = rng.standard_normal(n)
    return {
        "P": M @ M.T / n + np.eye(n),
        "q": rng.standard_normal(n),
        "G": G,
        "h": G @ x + rng.random(n),
        "A": A,
        "b": A @ x,
        "lb": x - rng.random(n),
        "ub": x + rng.random(n),
    }
