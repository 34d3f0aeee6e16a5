"""The package's one exception, and its one warning."""

import inspect
import warnings
from collections.abc import Iterable


class ConvexdError(Exception):
    """A request that was refused or got no reply, or a job that ended without a result.

    status is the HTTP status, or None if there is none. pointer is a JSON pointer to the culprit
    in the request, such as "/G/3". request_id finds the request in the daemon's log.
    """

    def __init__(
        self, detail: str, status: int | None = None, pointer: str = "", request_id: str = ""
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.status = status
        self.pointer = pointer
        self.request_id = request_id

    def __str__(self) -> str:
        if self.status is None:
            return self.detail
        return f"{self.detail} (HTTP {self.status}{self.pointer and ', at '}{self.pointer})"


class ConvexdWarning(UserWarning):
    """One of a reply's warnings."""


def warn(messages: Iterable[str]) -> None:
    """Attributes each to the first line outside this package."""
    for message in messages:
        level, frame = 1, inspect.currentframe()
        while frame and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, ConvexdWarning, stacklevel=level)
