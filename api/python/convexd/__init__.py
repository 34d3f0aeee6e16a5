"""A client for convexd. See also convexd.solvers, in place of CVXOPT's, and convexd.cvxpy."""

from .client import Client
from .encoding import to_json
from .errors import ConvexdError, ConvexdWarning
from .jobs import Job

__all__ = ["Client", "ConvexdError", "ConvexdWarning", "Job", "to_json"]
