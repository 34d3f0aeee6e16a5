"""Cone programs of mixed cones with a planted optimum or certificate."""

import numpy as np


def spans(dims):
    """For each cone: its rows, and its order if it is semidefinite. Linear rows come one by one."""
    at = 0
    kinds = [(1, 0)] * dims.get("l", 0) + [(size, 0) for size in dims.get("q", [])]
    for size, order in kinds + [(k * k, k) for k in dims.get("s", []) if k]:
        yield slice(at, at + size), order
        at += size


def random_dims(rng, largest):
    dims = {
        "l": int(rng.integers(0, largest)),
        "q": rng.integers(1, 2 * largest, rng.integers(0, 4)).tolist(),
        "s": rng.integers(1, largest, rng.integers(0, 4)).tolist(),
    }
    return dims if dims["q"] or dims["s"] else random_dims(rng, largest)


def complementary_pair(rng, dims, strict=True):
    """s and z in the cones with s'z = 0. Unless strict, both may vanish in the same direction."""
    s, z = [], []
    for rows, order in spans(dims):
        size = rows.stop - rows.start
        rank = order or min(size, 2)
        owner = rng.integers(0, 2 if strict else 3, rank)
        if order:
            basis = np.linalg.qr(rng.standard_normal((order, order)))[0]
            frame = np.array([np.outer(v, v).ravel() for v in basis.T])
        else:
            u = rng.standard_normal(size - 1)
            u /= np.linalg.norm(u) or 1
            frame = np.array([np.r_[1, u], np.r_[1, -u]])[:rank]
        values = 0.5 + rng.random(rank)
        s.append((values * (owner == 0)) @ frame)
        z.append((values * (owner == 1)) @ frame)
    return np.concatenate(s), np.concatenate(z)


def interior_point(rng, dims):
    return sum(complementary_pair(rng, dims))


def random_rows(rng, dims, n, density):
    """G, with every semidefinite block of each column symmetric."""
    parts = []
    for rows, order in spans(dims):
        shape = (rows.stop - rows.start, n)
        part = rng.standard_normal(shape) * (rng.random(shape) < density)
        if order:
            cube = part.reshape(order, order, n)
            part = (cube + cube.transpose(1, 0, 2)).reshape(shape)
        parts.append(part)
    return np.concatenate(parts)


def random_parts(rng, largest):
    dims = random_dims(rng, largest)
    n = int(rng.integers(2, 3 * largest))
    G = random_rows(rng, dims, n, rng.choice([0.15, 1]))
    A = rng.standard_normal((rng.integers(0, n // 2 + 1) * rng.integers(2), n))
    root = rng.standard_normal((rng.integers(1, n + 1) * rng.integers(2), n))
    return dims, G, A, root


def with_optimum(seed, largest=6, strict=True):
    """A request and its least objective. Both it and its dual have an interior point."""
    rng = np.random.default_rng(seed)
    dims, G, A, root = random_parts(rng, largest)
    s, z = complementary_pair(rng, dims, strict)
    n = G.shape[1]
    x, y = rng.standard_normal(n), rng.standard_normal(len(A))
    G[:, 0], A[:, 0] = s - interior_point(rng, dims), 0
    at_lb = (rng.random(n) < 0.2) & (np.arange(n) > 0)
    lb, ub = np.where(at_lb, x, x - 5), x + 5
    P = root.T @ root
    q = -(P @ x + G.T @ z + A.T @ y) + at_lb * rng.random(n)
    request = {"P": P, "q": q, "G": G, "h": G @ x + s, "A": A, "b": A @ x, "dims": dims}
    return request | {"lb": lb, "ub": ub}, x @ P @ x / 2 + q @ x


def without_feasible_point(seed, largest=6):
    rng = np.random.default_rng(seed)
    dims, G, A, root = random_parts(rng, largest)
    z = complementary_pair(rng, dims)[1] if rng.integers(2) else interior_point(rng, dims)
    z = z if z.any() else interior_point(rng, dims)
    y, x = rng.standard_normal(len(A)), rng.standard_normal(G.shape[1])
    G -= np.outer(z, G.T @ z + A.T @ y) / (z @ z)
    G[np.abs(G) < 1e-14] = 0
    h = G @ x + interior_point(rng, dims)
    h -= z * (h @ z + A @ x @ y + 1) / (z @ z)
    q = rng.standard_normal(len(x))
    return {"P": root.T @ root, "q": q, "G": G, "h": h, "A": A, "b": A @ x, "dims": dims}


def with_ray(seed, largest=6):
    rng = np.random.default_rng(seed)
    dims, G, A, root = random_parts(rng, largest)
    ray, x, q = rng.standard_normal((3, G.shape[1]))
    ray /= np.linalg.norm(ray)
    s = complementary_pair(rng, dims)[0] if rng.integers(2) else interior_point(rng, dims)
    across = np.eye(len(x)) - np.outer(ray, ray)
    G, A, root = G @ across - np.outer(s, ray), A @ across, root @ across
    h = G @ x + interior_point(rng, dims)
    P = root.T @ root
    return {"P": P, "q": across @ q - ray, "G": G, "h": h, "A": A, "b": A @ x, "dims": dims}


def in_other_units(request, seed, spread):
    """The same problem with each variable, cone and equality rescaled. Its optimum is the same."""
    rng = np.random.default_rng(seed)

    def factors(count):
        return spread ** rng.uniform(-1, 1, count)

    unit, equality = factors(len(request["q"])), factors(len(request["b"]))
    row = np.concatenate([np.full(r.stop - r.start, factors(1)) for r, _ in spans(request["dims"])])
    return request | {
        "P": request["P"] * np.outer(unit, unit),
        "q": request["q"] * unit,
        "G": request["G"] * np.outer(row, unit),
        "h": request["h"] * row,
        "A": request["A"] * np.outer(equality, unit),
        "b": request["b"] * equality,
        **{key: request[key] / unit for key in ("lb", "ub") if key in request},
    }


def row_units(dims, seed, spread):
    """A factor for each row, which takes each semidefinite block S to DSD."""
    rng = np.random.default_rng(seed)
    factors = []
    for rows, order in spans(dims):
        d = spread ** rng.uniform(-1, 1, order)
        factors.append(np.outer(d, d).ravel() if order else np.ones(rows.stop - rows.start))
    return np.concatenate(factors)


def with_matrix_variable(seed, order, kind="optimal"):
    """As a modelling tool writes it: a variable for each entry of a symmetric X, and one more."""
    rng = np.random.default_rng(seed)
    i, j = np.tril_indices(order)
    n, m = len(i) + 1, order
    spread = np.zeros((order, order, n))
    spread[i, j, np.arange(n - 1)] = spread[j, i, np.arange(n - 1)] = 1
    block = -spread.reshape(-1, n)
    X, Z = complementary_pair(rng, {"s": [order]})
    x = np.r_[X.reshape(order, order)[i, j], 1]
    inside = np.r_[interior_point(rng, {"s": [order]}).reshape(order, order)[i, j], 2]
    A, G = rng.standard_normal((m, n)), rng.standard_normal((3, n))
    A[:, -1] -= A @ (inside - x)
    G[:, -1] -= G @ (inside - x) + 1
    slack, z, y = np.array([0, 0, 1]), np.array([1, 2, 0]), rng.standard_normal(m)
    if kind == "infeasible":
        A[0] = -block.T @ np.eye(order).ravel()
    q = -(A.T @ y + G.T @ z + block.T @ Z)
    b, h = A @ x, G @ x + slack
    if kind == "infeasible":
        b[0] = -1
    if kind == "unbounded":
        A[:, -1] -= A @ inside / 2
        b, G = A @ inside, -np.abs(G) * (np.arange(n) == n - 1)
        q, h = -inside, np.ones(3)
    request = {"q": q, "G": np.r_[G, block], "h": np.r_[h, 0 * X], "A": A, "b": b}
    return request | {
        "lb": np.r_[np.full(n - 1, -np.inf), 0],
        "dims": {"l": 3, "s": [order]},
    }, q @ x
