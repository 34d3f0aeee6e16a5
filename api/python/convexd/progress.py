"""A job's progress, as one line that redraws itself."""

import math
import sys
import time

from .replies import Json

WIDTH = 20
TOLERANCES = {"/svm/train": 1e-3, "/metric/learn": 1e-6}  # the defaults; 1e-8 elsewhere


def has_audience() -> bool:
    """Whether standard error is a terminal or a notebook, and not a log."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class ProgressBar:
    """Shows the share of a batch's cases that are done, or of the digits that the gap must lose.

    The second is an estimate. Where neither is known, a block moves to and fro."""

    def __init__(self, cases: int | None, tolerance: float | None) -> None:
        self._cases = cases
        self._tolerance = tolerance
        self._largest_gap = 0.0
        self._began = time.monotonic()
        self._drawn = 0
        self._length = 0

    def __call__(self, job: Json) -> None:
        progress = job["progress"]
        parts = [f"{job['route']} [{self._bar(job)}] {job['state']}"]
        parts += [f"{time.monotonic() - self._began:.0f} s"]
        if progress["iteration"]:
            parts += [f"step {progress['iteration']}" + (f"/{self._cases}" if self._cases else "")]
        if progress.get("gap") is not None:
            parts += [f"gap {progress['gap']:.1e}"]
        line = ", ".join(parts)
        print("\r" + line.ljust(self._length), end="", file=sys.stderr, flush=True)
        self._length = len(line)
        self._drawn += 1

    def close(self) -> None:
        if self._drawn:
            print(file=sys.stderr)

    def _bar(self, job: Json) -> str:
        share = self._share(job)
        if share is not None:
            return ("#" * int(WIDTH * share)).ljust(WIDTH, ".")
        room = WIDTH - 3
        return ("." * (room - abs(self._drawn % (2 * room) - room)) + "###").ljust(WIDTH, ".")

    def _share(self, job: Json) -> float | None:
        progress = job["progress"]
        if job["state"] in ("queued", "succeeded"):
            return float(job["state"] == "succeeded")
        if self._cases:
            return min(1.0, int(progress["iteration"]) / self._cases)
        if (gap := progress.get("gap")) is None:
            return None
        goal: float = self._tolerance or TOLERANCES.get(job["route"]) or 1e-8
        if job["route"] != "/svm/train":  # whose tolerance is absolute
            goal *= max(1, abs(progress.get("objective") or 0))
        self._largest_gap = max(self._largest_gap, gap, 2 * goal)
        return math.log(self._largest_gap / max(gap, goal)) / math.log(self._largest_gap / goal)
