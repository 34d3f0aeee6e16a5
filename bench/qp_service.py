"""What the daemon adds around a quadratic program: threads, batches, memory and the wire."""

from argparse import Namespace

import numpy as np
import scipy.sparse as sp

from .daemon import Json, encode, running
from .qp_problems import Random, dense_portfolio, dense_random, isotonic, read_maros, request_for
from .timing import duration, header, repeats, row


def frontier(rng: Random, assets: int) -> tuple[Json, list[Json]]:
    """The least variance at fifty target returns."""
    problem = dense_portfolio(rng, assets)
    returns = 0.05 + 0.1 * rng.random(assets)
    problem.update(q=np.zeros(assets), G=-returns[None], h=np.array([-0.1]))
    return problem, [{"h": [-target]} for target in np.linspace(0.1, 0.14, 50)]


def threads(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    base, cases = frontier(rng, 200)
    large = read_maros(arguments.data / "maros_meszaros/CVXQP1_L.mat")
    jobs = {
        "dense random, 2,000 variables": ("/qp", request_for(dense_random(rng, 2000))),
        "dense portfolio, 2,000 variables": ("/qp", request_for(dense_portfolio(rng, 2000))),
        "CVXQP1_L": ("/qp", request_for(large)),
        "batch of 50, 200 assets": ("/qp/batch", {**base, "cases": cases}),
    }
    header("Problem", "One thread", "Two threads", "Gain")
    with running(1) as one, running(2) as two:
        for name, (path, request) in jobs.items():
            alone, spread = (daemon.best(path, request, 5).solve for daemon in (one, two))
            row(name, duration(alone), duration(spread), f"{alone / spread:.2f}x")


def batch(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    header("Assets", "One batch", "50 packed requests", "Gain")
    with running() as daemon:
        for assets in (50, 200, 1000):
            base, cases = frontier(rng, assets)
            together = daemon.best("/qp/batch", {**base, "cases": cases}).round_trip
            bodies = [encode({**base, **case}) for case in cases]
            apart = min(
                sum(daemon.post("/qp", body).round_trip for body in bodies) for _ in repeats()
            )
            row(assets, duration(together), duration(apart), f"{apart / together:.1f}x")


def memory(arguments: Namespace) -> None:
    """The rise in resident memory of a fresh daemon, which includes the body while it is parsed."""
    rng = np.random.default_rng(arguments.seed)
    problems = {
        "dense random, 2,000 variables": dense_random(rng, 2000),
        "dense portfolio, 2,000 variables": dense_portfolio(rng, 2000),
        "CVXQP1_L": read_maros(arguments.data / "maros_meszaros/CVXQP1_L.mat"),
        "isotonic, 500,000 variables": isotonic(rng, 500000),
    }
    header("Problem", "Data", "Body", "Peak")
    for name, problem in problems.items():
        body = encode(request_for(problem))
        data = sum(12 * a.nnz if sp.issparse(a) else a.nbytes for a in problem.values())
        with running() as daemon:
            idle = daemon.peak_bytes()
            daemon.post("/qp", body)
            row(
                name,
                *(f"{size / 1e6:.0f} MB" for size in (data, len(body), daemon.peak_bytes() - idle)),
            )


def wire(arguments: Namespace) -> None:
    """A transform by the identity does little but read numbers and write them back."""
    rng = np.random.default_rng(arguments.seed)
    numbers = rng.standard_normal((500000, 8))
    header("Numbers", "Reading", "Writing", "Memory beyond the body")
    for name, X in {"17 digits": numbers, "6 decimals": numbers.round(6)}.items():
        with running() as daemon:
            groups = [numbers[:6].tolist(), numbers[6:12].tolist()]
            model = daemon.post("/metric/learn", encode({"groups": groups})).reply["model"]
            model.update(A=np.eye(8).tolist(), L=np.eye(8).tolist(), rank=8)
            body = encode({"model": model, "X": X.tolist()})
            idle = daemon.peak_bytes()
            try:
                daemon.post("/qp", encode({"G": X.tolist(), "q": [0]}))
            except RuntimeError:  # refused for its sizes, once it has been read
                beyond = (daemon.peak_bytes() - idle - len(body)) / X.size
            runs = [daemon.post("/metric/transform", body) for _ in range(5)]
            writing = min(run.first_byte - run.parse - run.solve for run in runs)
            rates = (
                len(body) / 1e6 / min(run.parse for run in runs),
                (len(body) - X.size) / 1e6 / writing,
            )
            row(name, *(f"{rate:.0f} MB/s" for rate in rates), f"{beyond:.1f} bytes a number")
