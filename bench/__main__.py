"""Times the daemon beside its peers and prints Markdown tables. Use an idle machine."""

import argparse
import re
from pathlib import Path

from . import clients, cone, metric, qp_dense, qp_service, qp_sparse, routes, sdplib, svm, tables

SUITES = {
    "maros": qp_sparse.maros,
    "qp-families": qp_sparse.families,
    "qp-dense": qp_dense.run,
    "qp-threads": qp_service.threads,
    "qp-batch": qp_service.batch,
    "qp-memory": qp_service.memory,
    "cone": cone.second_order,
    "sdplib": sdplib.run,
    "wire": qp_service.wire,
    "svm": svm.kernels,
    "svm-linear": svm.linear,
    "svm-tune": svm.tune,
    "svm-threads": svm.threads,
    "svm-latency": svm.latency,
    "tables": tables.run,
    "metric": metric.small,
    "metric-large": metric.large,
    "clients": clients.run,
    "routes": routes.solving,
    "lookups": routes.lookups,
}

parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
parser.add_argument("suite", choices=SUITES)
parser.add_argument("--data", type=Path, default=Path("data"), help="the public test sets")
parser.add_argument(
    "--only", type=lambda text: re.compile(text), default="", help="a pattern for the names to run"
)
parser.add_argument("--seed", type=int, default=0, help="for generated problems")
parser.add_argument("--plot", type=Path, help="where to save a performance profile")
arguments = parser.parse_args()
SUITES[arguments.suite](arguments)
