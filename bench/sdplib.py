"""SDPLIB beside CSDP, which is Debian's coinor-csdp."""

import lzma
import re
import subprocess
import tempfile
from argparse import Namespace
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from .daemon import Json, running
from .timing import best_time, duration, gain, geometric_mean, header, row

TOLERANCE = 1e-7  # the published optima have seven digits
CSDP_STATUSES = {0: "optimal", 1: "unbounded", 2: "infeasible", 3: "optimal"}  # of its dual


def read_sdpa(text: str) -> Json:
    """Minimise c'x such that sum x_i F_i - F_0 is semidefinite. A negative size is a diagonal."""
    lines = re.sub(r'^["*].*\n|[{}(),]', " ", text, flags=re.MULTILINE).strip().splitlines()
    sizes, cost = np.array(lines[2].split(), int), np.array(lines[3].split(), float)
    lengths = np.where(sizes < 0, -sizes, sizes**2)
    order = np.argsort(sizes > 0, kind="stable")
    first = np.empty_like(lengths)
    first[order] = np.cumsum(lengths[order]) - lengths[order]
    entries = np.loadtxt(lines[4:], ndmin=2)
    matrix, block, i, j = (entries[:, :4].astype(int) - [0, 1, 1, 1]).T
    lower = first[block] + np.maximum(i, j) + np.minimum(i, j) * np.maximum(sizes[block], 0)
    F = sp.csc_matrix((-entries[:, 4], (lower, matrix)), (lengths.sum(), 1 + len(cost)))
    dims = {"l": -sizes[sizes < 0].sum(), "s": sizes[sizes > 0].tolist()}
    return {"q": cost, "G": F[:, 1:], "h": F[:, 0].toarray().ravel(), "dims": dims}


def solve_by_csdp(text: str) -> tuple[str, float, float]:
    """Its status and objective, and the seconds that its process took."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "problem").write_text(text)
        ran, seconds = best_time(
            lambda: subprocess.run(["csdp", "problem"], cwd=folder, capture_output=True, text=True)
        )
    objective = re.search(r"Dual objective value: (\S+)", ran.stdout)
    return CSDP_STATUSES[ran.returncode], float(objective[1]) if objective else 0, seconds


def run(arguments: Namespace) -> None:
    gains = []
    header("Problem", "Round trip", "CSDP", "Gain")
    with running() as daemon:
        for file in sorted((arguments.data / "sdplib").glob("*.dat-s.xz")):
            name, text = file.name.partition(".")[0], lzma.decompress(file.read_bytes()).decode()
            if not arguments.only.search(name):
                continue
            status, objective, peer = solve_by_csdp(text)
            timed = daemon.best("/cone", read_sdpa(text) | {"options": {"tolerance": TOLERANCE}})
            close = np.isclose(timed.reply.get("objective", 0), objective, rtol=1e-5)
            ours = timed.round_trip if close and timed.reply["status"] == status else np.inf
            gains.append(peer / ours)
            row(name, duration(ours), duration(peer), gain(peer, ours))
    print(f"\nMean gain: {geometric_mean(gains):.2f}x")
