"""Reading and preparing a CSV or LIBSVM file, beside pandas and scikit-learn doing the same."""

import http.client
import io
import json
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file

from .daemon import Daemon, running
from .timing import best_time, duration, gain, header, repeats, row


def customers(rows: int, rng: np.random.Generator) -> bytes:
    """An identifier, two categories, three numbers with some gaps, a date and a label."""
    frame = pd.DataFrame(
        {
            "id": np.arange(rows),
            "plan": rng.choice(["Free", "Pro", "Team"], rows),
            "city": rng.choice([f"City {k}" for k in range(20)], rows),
            "revenue": rng.lognormal(9, 1, rows).round(2),
            "logins": rng.poisson(12, rows),
            "share": np.where(rng.random(rows) < 0.05, np.nan, rng.random(rows).round(4)),
            "since": (np.datetime64("2015-01-01") + rng.integers(0, 3000, rows)).astype(str),
            "y": rng.choice(["stayed", "churned"], rows),
        }
    )
    return str(frame.to_csv(index=False)).encode()


def measurements(rows: int, rng: np.random.Generator) -> bytes:
    frame = pd.DataFrame(rng.standard_normal((rows, 500)).round(5)).add_prefix("x")
    return str(frame.assign(y=rng.integers(0, 2, rows)).to_csv(index=False)).encode()


def sparse_rows(rows: int, rng: np.random.Generator) -> bytes:
    index = np.cumsum(rng.integers(1, 500, (1000, 20)), axis=1)
    lines = (" ".join(f"{k}:{rng.random():.5f}" for k in line) for line in index)
    return "".join(f"{i % 2} {line}\n" for i, line in enumerate(lines)).encode() * (rows // 1000)


def read_with_peer(body: bytes, is_csv: bool) -> None:
    (pd.read_csv if is_csv else load_svmlight_file)(io.BytesIO(body))


def prepare_with_pandas(body: bytes) -> None:
    """The least that gives the same features, told which column is what."""
    frame = pd.read_csv(io.BytesIO(body)).drop(columns="id", errors="ignore")
    pd.factorize(frame.pop("y"))
    if "since" in frame:
        frame["since"] = pd.to_datetime(frame["since"], format="%Y-%m-%d").astype("int64")
    numbers = frame.select_dtypes("number")
    filled = numbers.fillna(numbers.mean())
    parts = [(filled - filled.mean()) / filled.std()]
    parts += [pd.get_dummies(frame[name]) for name in frame if name not in numbers]
    np.hstack([part.to_numpy(float) for part in parts])


def parse_seconds(daemon: Daemon, path: str, media_type: str, body: bytes) -> float:
    """From the whole body to the solver's matrix."""
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=900)
    connection.request("POST", path, body, {"Content-Type": media_type})
    reply = json.load(connection.getresponse())
    connection.close()
    return float(reply["timing"]["parse"])


FILES: dict[str, tuple[Callable[[int, np.random.Generator], bytes], int]] = {
    "CSV, 8 mixed columns, 1,000 rows": (customers, 1000),
    "CSV, 8 mixed columns, 100,000 rows": (customers, 100_000),
    "CSV, 8 mixed columns, 1,000,000 rows": (customers, 1_000_000),
    "CSV, 500 numbers, 10,000 rows": (measurements, 10_000),
    "LIBSVM, 20 entries, 200,000 rows": (sparse_rows, 200_000),
}


def run(arguments: Namespace) -> None:
    header("File", "MB", "convexd", "Peer reads", "And prepares", "Gain", "Peak MB of /table")
    for name, (make, rows) in FILES.items():
        if not arguments.only.search(name):
            continue
        body = make(rows, np.random.default_rng(arguments.seed))
        is_csv = name.startswith("CSV")
        media_type, query = ("text/csv", "target=y&") if is_csv else ("text/x-libsvm", "")
        training = f"/svm/train?{query}options.time_limit=1e-9&store=false&return_model=false"
        with running() as daemon:
            parse_seconds(daemon, f"/table?{query}limit=0", media_type, body)
            peak = daemon.peak_bytes()
            ours = min(parse_seconds(daemon, training, media_type, body) for _ in repeats(3))
        reading = best_time(partial(read_with_peer, body, is_csv))[1]
        whole = best_time(partial(prepare_with_pandas, body))[1] if is_csv else reading
        times = map(duration, (ours, reading, whole))
        row(name, f"{len(body) / 1e6:.3g}", *times, gain(whole, ours), peak // 10**6)
