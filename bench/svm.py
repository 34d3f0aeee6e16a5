"""Support vector machines beside LIBSVM, oneDAL, LIBLINEAR and GridSearchCV."""

import http.client
import json
import socket
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.svm import LinearSVC

from .daemon import Daemon, Json, Timed, encode, running
from .svm_sets import DataSet, data_sets, peer_estimator, peer_matrix
from .timing import best_time, duration, gain, geometric_mean, header, row

OBJECTIVE_TOLERANCE = 1e-4  # relative to LIBSVM's
SCORE_TOLERANCE = 0.003
LINEAR_ROWS = (100_000, 300_000, 1_000_000)
FOLDS = 5
LATENCY_CALLS = 1000


def predict_test_rows(daemon: Daemon, data: DataSet, trained: Timed) -> tuple[Timed, float]:
    timed = daemon.best("/svm/predict", {"model_id": trained.reply["model_id"], "X": data.X_test})
    return timed, data.score(np.array(timed.reply["predictions"]))


def fastest_peers(data: DataSet) -> list[tuple[float, str]]:
    """The least seconds to train and to predict, each with its peer."""
    fits, predictions = [], []
    for peer in {data.entry["fastest_fit"], data.entry["fastest_predict"]}:
        X, X_test = peer_matrix(peer, data.X), peer_matrix(peer, data.X_test)
        model, seconds = best_time(partial(peer_estimator(peer, data).fit, X, data.y))
        fits.append((seconds, peer))
        predictions.append((best_time(partial(model.predict, X_test))[1], peer))
    return [min(fits), min(predictions)]


def agrees_with_libsvm(data: DataSet, reply: Json, score: float) -> bool:
    return bool(
        reply["status"] == "optimal"
        and abs(reply["objective"] / data.entry["objective"] - 1) <= OBJECTIVE_TOLERANCE
        and abs(score - data.entry["test_score"]) <= SCORE_TOLERANCE
    )


def kernels(arguments: Namespace) -> None:
    """An answer that differs from LIBSVM's counts as a failure."""
    gains: list[list[float]] = [[], []]
    beside = ("Fastest peer", "Gain")
    header("Set", "Training", *beside, "Prediction", *beside, "Training round trip", "Score")
    with running() as daemon:
        for data in data_sets(arguments):
            trained = daemon.best("/svm/train", data.request(**data.parameters))
            predicted, score = predict_test_rows(daemon, data, trained)
            right, cells = agrees_with_libsvm(data, trained.reply, score), []
            stages = zip((trained, predicted), fastest_peers(data), gains, strict=True)
            for timed, (theirs, peer), stage_gains in stages:
                ours = timed.solve if right else np.inf
                stage_gains.append(theirs / ours)
                cells += [duration(ours), f"{duration(theirs)} ({peer})", gain(theirs, ours)]
            row(data.name, *cells, duration(trained.round_trip), f"{score:.4f}")
    for stage, own in zip(("Training", "Prediction"), gains, strict=True):
        print(f"{stage}: {geometric_mean(own):.2f}x the fastest peer, at worst {min(own):.2f}x")


def beside_liblinear(arguments: Namespace) -> None:
    """LIBLINEAR penalises the intercept, so the scores are comparable but the objectives not."""
    header("Set", "convexd", "LIBLINEAR", "Gain", "Score", "LIBLINEAR's score")
    with running() as daemon:
        for data in data_sets(arguments, "a9a", "sms_tfidf"):
            C = data.entry["C"]
            trained = daemon.best("/svm/train", data.request(kernel="linear", C=C))
            ours, score = trained.seconds_if_optimal, predict_test_rows(daemon, data, trained)[1]
            peer = LinearSVC(C=C, loss="hinge", tol=1e-3, max_iter=10**7, random_state=0)
            _, theirs = best_time(partial(peer.fit, peer_matrix("csr", data.X), data.y))
            if peer.n_iter_ >= peer.max_iter:
                raise RuntimeError(f"LIBLINEAR did not converge on {data.name}")
            scores = (f"{s:.4f}" for s in (score, data.score(peer.predict(data.X_test))))
            row(data.name, duration(ours), duration(theirs), gain(theirs, ours), *scores)


def growth_with_rows(arguments: Namespace) -> None:
    """The peak is the rise in resident memory of a fresh daemon, with the body while it is read."""
    header("Rows x 20", "Training", "For each row", "Peak", "For each row")
    for rows in (rows for rows in LINEAR_ROWS if arguments.only.search(f"{rows} rows")):
        rng = np.random.default_rng(arguments.seed)
        direction, X = rng.standard_normal(20), rng.standard_normal((rows, 20))
        y = np.sign(X @ direction + rng.standard_normal(rows))
        body = encode({"X": X, "y": y, "kernel": "linear", "store": False, "return_model": False})
        with running() as daemon:
            idle = daemon.peak_bytes()
            seconds = daemon.post("/svm/train", body).seconds_if_optimal
            peak = daemon.peak_bytes() - idle
        times = (duration(seconds), f"{seconds / rows * 1e6:.1f} µs")
        row(f"{rows:,}", *times, f"{peak / 1e6:.0f} MB", f"{peak / rows:.0f} bytes")


def linear(arguments: Namespace) -> None:
    beside_liblinear(arguments)
    print()
    growth_with_rows(arguments)


def grid_search(data: DataSet, grid: Json, seed: int) -> tuple[Any, float]:
    folds = (KFold if data.is_regression else StratifiedKFold)(
        FOLDS, shuffle=True, random_state=seed
    )
    search = GridSearchCV(peer_estimator("libsvm-dense", data), grid, cv=folds)
    return best_time(partial(search.fit, data.X, data.y))


def tune(arguments: Namespace) -> None:
    """Both sides search one grid on one core, and then train on all rows. Their folds differ."""
    gains = []
    header("Set", "convexd", "GridSearchCV", "Gain", "Best score", "GridSearchCV's")
    with running() as daemon:
        for data in data_sets(arguments, "iris", "heart_scale", "svmguide1", "phoneme", "abalone"):
            gammas = [factor * data.entry["gamma"] for factor in (1 / 16, 1 / 4, 1, 4)]
            grid = {"C": [0.1, 1, 10, 100], "gamma": gammas}
            fields = {**data.parameters, "C": None, "gamma": None, "seed": arguments.seed}
            timed = daemon.best("/svm/train", data.request(**fields, tune={**grid, "folds": FOLDS}))
            ours, (search, theirs) = (
                timed.seconds_if_optimal,
                grid_search(data, grid, arguments.seed),
            )
            gains.append(theirs / ours)
            scores = (
                f"{s:.4f}" for s in (timed.reply["tuning"]["best"]["score"], search.best_score_)
            )
            row(data.name, duration(ours), duration(theirs), gain(theirs, ours), *scores)
    print(f"{geometric_mean(gains):.2f}x GridSearchCV, at worst {min(gains):.2f}x")


def threads(arguments: Namespace) -> None:
    header("Set", "One thread", "Two threads", "Gain")
    with running(1) as one, running(2) as two:
        for data in data_sets(arguments, "a9a", "letter"):
            request = data.request(**data.parameters, store=False)
            alone, spread = (
                daemon.best("/svm/train", request, 5).seconds_if_optimal for daemon in (one, two)
            )
            row(data.name, duration(alone), duration(spread), gain(alone, spread))


def median_seconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(LATENCY_CALLS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def by_http_client(connection: http.client.HTTPConnection, request: Json) -> Any:
    connection.request("POST", "/svm/predict", encode(request))
    return json.loads(connection.getresponse().read())["predictions"]


def by_socket(connection: socket.socket, request: Json) -> Any:
    """The same call without http.client, which is slow to parse headers."""
    body = encode(request)
    head = f"POST /svm/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    reply = b""
    while not reply.rstrip().endswith(b"}"):
        if not (received := connection.recv(4096)):
            raise RuntimeError("the daemon closed the connection")
        reply += received
    return json.loads(reply.partition(b"\r\n\r\n")[2])["predictions"]


def latency(arguments: Namespace) -> None:
    """The median for one row over a connection that is kept alive, with JSON both ways."""
    header("Set", "scikit-learn in process", "By http.client", "Gain", "By a bare socket", "Gain")
    with running() as daemon:
        address = ("127.0.0.1", daemon.port)
        for data in data_sets(arguments, "iris", "heart_scale", "svmguide1", "letter", "abalone"):
            trained = daemon.post("/svm/train", encode(data.request(**data.parameters)))
            one_row = data.X_test[:1]
            request = {"model_id": trained.reply["model_id"], "X": one_row.tolist()}
            peer = peer_estimator("libsvm-dense", data).fit(data.X, data.y)
            theirs, cells = median_seconds(partial(peer.predict, one_row)), []
            with (
                closing(http.client.HTTPConnection(*address)) as client,
                socket.create_connection(address) as bare,
            ):
                for call in (partial(by_http_client, client), partial(by_socket, bare)):
                    np.testing.assert_allclose(call(request), peer.predict(one_row), rtol=1e-2)
                    ours = median_seconds(partial(call, request))
                    cells += [duration(ours), gain(theirs, ours)]
            row(data.name, duration(theirs), *cells)
