"""Second-order cone programs beside Clarabel."""

from argparse import Namespace

import clarabel
import numpy as np
import scipy.sparse as sp

from .cone_problems import SECOND_ORDER_FAMILIES
from .daemon import Json, running
from .timing import best_time, duration, gain, header, row


def solve_by_clarabel(problem: Json) -> tuple[float, float]:
    """Its objective, and the seconds for set-up and solve, at its default tolerance of 1e-8."""
    n, dims = len(problem["q"]), problem["dims"]
    P = sp.triu(problem.get("P", sp.csc_matrix((n, n))), format="csc")
    A, b = sp.csr_matrix(problem.get("A", (0, n))), problem.get("b", np.zeros(0))
    C, d = sp.vstack([A, problem["G"]], "csc"), np.r_[b, problem["h"]]
    cones = [clarabel.ZeroConeT(len(b)), clarabel.NonnegativeConeT(dims.get("l", 0))]
    cones += map(clarabel.SecondOrderConeT, dims["q"])
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    return best_time(
        lambda: float(
            clarabel.DefaultSolver(P, problem["q"], C, d, cones, settings).solve().obj_val
        )
    )


def second_order(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    header("Problem", "Variables", "convexd", "Round trip", "Clarabel", "Gain")
    with running() as daemon:
        for make, sizes in SECOND_ORDER_FAMILIES.items():
            for size in sizes if arguments.only.search(make.__name__) else ():
                problem = make(rng, size)
                objective, peer = solve_by_clarabel(problem)
                timed = daemon.best("/cone", problem)
                agrees = np.isclose(timed.reply.get("objective", np.nan), objective, rtol=1e-6)
                ours = timed.seconds_if_optimal if agrees else np.inf
                times = map(duration, (ours, timed.round_trip, peer))
                row(make.__name__, len(problem["q"]), *times, gain(peer, ours))
