"""Checks a reply from /cone with dense linear algebra, sharing no code with the solver."""

import numpy as np
from cone_planted import spans

TOLERANCE = 1e-6


class Problem:
    def __init__(self, request):
        self.q = np.array(request["q"], float)
        n = len(self.q)
        self.P = np.reshape(request.get("P", np.zeros((n, n))), (n, n))
        self.G, self.A = (np.reshape(request.get(key, []), (-1, n)) for key in "GA")
        self.h, self.b = (np.array(request.get(key, []), float) for key in "hb")
        self.lb = np.broadcast_to(request.get("lb", -np.inf), n)
        self.ub = np.broadcast_to(request.get("ub", np.inf), n)
        self.cones = list(spans(request["dims"]))

    def assert_in_cones(self, v, sizes, share):
        """Each cone may miss by a share of its largest size."""
        for rows, order in self.cones:
            own = v[rows]
            if order:
                assert np.allclose(own, own.reshape(order, order).T.ravel(), 0, 1e-12 * sizes.max())
                least = np.linalg.eigvalsh(own.reshape(order, order))[0]
            else:
                least = own[0] - np.linalg.norm(own[1:])
            assert least >= -share * sizes[rows].max()

    def combine(self, source):
        """The rows times their multipliers, the size of the terms, and the limits likewise."""
        y, z, z_lb, z_ub = (np.array(source[key], float) for key in ("y", "z", "z_lb", "z_ub"))
        self.assert_in_cones(z, np.abs(z), 1e-13)
        assert min(z_lb.min(), z_ub.min()) >= 0
        counted = np.concatenate(
            [np.full(r.stop - r.start, abs(z[r]).max()) for r, _ in self.cones]
        )
        terms = np.abs(self.G.T) @ counted + np.abs(self.A.T) @ np.abs(y) + z_lb + z_ub
        bounds = self.ub[z_ub > 0] @ z_ub[z_ub > 0] - self.lb[z_lb > 0] @ z_lb[z_lb > 0]
        return self.G.T @ z + self.A.T @ y - z_lb + z_ub, terms, self.h @ z + self.b @ y + bounds


def check_optimal(p, reply):
    x = np.array(reply["x"], float)
    assert ((p.lb <= x) & (x <= p.ub)).all()
    sizes = np.abs(p.G).sum(1) * np.abs(x).max() + np.abs(p.h)
    p.assert_in_cones(p.h - p.G @ x, sizes, TOLERANCE)
    assert (np.abs(p.h - p.G @ x - reply["s"]) <= 1e-12 * sizes).all()
    assert (np.abs(p.A @ x - p.b) <= TOLERANCE * np.abs(p.A).sum(1) * np.abs(x).max()).all()

    balance, terms, support = p.combine(reply)
    terms += np.abs(p.P) @ np.abs(x) + np.abs(p.q)
    assert np.abs(p.P @ x + p.q + balance).max() <= TOLERANCE * terms.max()
    size = np.abs(x).max() * terms.max()
    assert abs(x @ p.P @ x + p.q @ x + support) <= TOLERANCE * size
    assert abs(x @ p.P @ x / 2 + p.q @ x - reply["objective"]) <= 1e-12 * size


def check_infeasible(p, reply):
    balance, terms, support = p.combine(reply["certificate"])
    assert support < 0
    assert (np.abs(balance) <= 2e-10 * terms).all()


def check_unbounded(p, reply):
    ray = np.array(reply["certificate"]["x"], float)
    assert p.q @ ray < 0
    assert np.isinf(p.lb[ray < 0]).all()
    assert np.isinf(p.ub[ray > 0]).all()
    p.assert_in_cones(-p.G @ ray, np.abs(p.G) @ np.abs(ray), 2e-10)
    for M in (p.P, p.A):
        assert (np.abs(M @ ray) <= 2e-10 * np.abs(M) @ np.abs(ray)).all()


def check(request, reply, status):
    """Fails unless the reply has this status and proves it."""
    checks = {
        "optimal": check_optimal,
        "infeasible": check_infeasible,
        "unbounded": check_unbounded,
    }
    assert reply["status"] == status
    checks[status](Problem(request), reply)
