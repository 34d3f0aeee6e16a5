"""Hand-over between the solvers, limits, and sharing the daemon."""

import select

import numpy as np
import pytest
from client import Reply, encode, packed, wait_for
from svm_check import LINE, blobs, predict


def raw_prices(rows):
    """Houses by area, rooms and price, as they come from a spreadsheet."""
    rng = np.random.default_rng(0)
    area, rooms = rng.uniform(40, 250, rows), rng.integers(1, 7, rows)
    price = 3000 * area + rng.normal(0, 60_000, rows)
    sold = price - 3000 * area + rng.normal(0, 40_000, rows) < 0
    return {"X": np.c_[area, rooms, price].round(), "y": sold, "kernel": "linear"}


def linear_gap(request, reply):
    """The duality gap of a two-class linear model over its objective, worked out here."""
    model, signs = reply["model"], 2.0 * request["y"] - 1
    [coefficients] = np.array(model["dual_coef"], np.longdouble)
    weights = coefficients @ np.array(model["support_vectors"])
    margins = signs * (request["X"] @ weights + model["intercept"])
    primal = weights @ weights / 2 + request.get("C", 1) * np.maximum(0, 1 - margins).sum()
    dual = abs(coefficients).sum() - weights @ weights / 2
    return (primal - dual) / dual


@pytest.mark.parametrize("rows", [60, 3000, 10_000])
def test_raw_prices_are_solved_with_a_warning(daemon, rows):
    request = raw_prices(rows)
    reply = daemon.post("/svm/train", request)
    assert (reply["status"], reply["solver"]) == ("optimal", "interior_point")
    assert abs(linear_gap(request, reply)) < 1e-3
    assert any("scale" in warning for warning in reply["warnings"])
    assert daemon.post("/svm/train", request | {"scale": True})["warnings"] == []


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_huge_c_goes_to_the_interior_point(daemon, kernel):
    request = blobs(300, 2) | {"C": 1e10, "kernel": kernel}
    reply = daemon.post("/svm/train", request)
    assert (reply["status"], reply["solver"]) == ("optimal", "interior_point")
    assert np.mean(predict(daemon, reply, request["X"])["predictions"] == request["y"]) > 0.9


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_timestamp_column_is_as_good_as_one_from_zero(daemon, kernel):
    request = blobs(600, 2) | {"kernel": kernel} | ({"gamma": 0.5} if kernel == "rbf" else {})
    shifted = request | {"X": request["X"] + [1.7e9, 0]}
    near, far = (daemon.post("/svm/train", data) for data in (request, shifted))
    assert far["status"] == "optimal"
    assert far["objective"] == pytest.approx(near["objective"], rel=1e-4)
    np.testing.assert_allclose(
        predict(daemon, far, shifted["X"])["decision_values"],
        predict(daemon, near, request["X"])["decision_values"],
        atol=0.01,
    )


def test_many_linear_rows_fit_where_their_kernel_would_not(start):
    request = blobs(50_000, 2) | {"kernel": "linear"}
    reply = start("--memory-limit", "128M").post(
        "/svm/train", request | {"X": packed(request["X"])}
    )
    assert reply["status"] == "optimal"
    assert abs(linear_gap(request, reply)) < 1e-3


def test_the_kernel_cache_fits_the_memory_limit(daemon, start):
    request = blobs(6000, 2) | {"return_model": False}
    tight = start("--memory-limit", "24M").post("/svm/train", request)
    assert tight["status"] == "optimal"
    assert tight["objective"] == pytest.approx(
        daemon.post("/svm/train", request)["objective"], 1e-5
    )


@pytest.mark.parametrize("solver", ["interior_point", "decomposition"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    ("options", "status"),
    [({"time_limit": 1e-9}, "time_limit"), ({"max_iterations": 1}, "iteration_limit")],
)
def test_a_limit_still_gives_a_model(daemon, solver, kernel, options, status):
    request = blobs(300, 3) | {"solver": solver, "kernel": kernel, "options": options}
    reply = daemon.post("/svm/train", request)
    assert reply["status"] == status
    assert len(predict(daemon, reply, request["X"])["predictions"]) == 300


@pytest.fixture(scope="module")
def endless_training():
    """Far more work than a test waits for: noise, fitted closely."""
    rng = np.random.default_rng(0)
    noise = {"X": packed(rng.normal(size=(30_000, 5))), "y": rng.integers(0, 2, 30_000)}
    return noise | {"C": 1e6, "solver": "decomposition"}


def test_the_time_limit_reaches_inside_a_solve(daemon, endless_training):
    reply = daemon.post("/svm/train", endless_training | {"options": {"time_limit": 0.5}})
    assert reply["status"] == "time_limit"


def test_a_prediction_overtakes_a_training_which_stops_when_its_client_leaves(
    start, endless_training
):
    def has_answered():
        return select.select([connection.sock], [], [], 0)[0]

    def holds_the_place():
        if has_answered():  # a probe got there first
            assert Reply.read(connection.getresponse()).status == 429
            connection.request("POST", "/svm/train", body)
        return daemon.call("POST", "/svm/train", LINE).status == 429 and not has_answered()

    daemon, body = start("--threads", "1", "--queue", "0"), encode(endless_training)
    trained = daemon.post("/svm/train", LINE)
    connection = daemon.connect()
    connection.request("POST", "/svm/train", body)
    wait_for(holds_the_place)
    assert predict(daemon, trained, [[9]])["predictions"] == ["yes"]
    assert not has_answered()
    connection.close()
    wait_for(lambda: daemon.call("POST", "/svm/train", LINE).status == 200)
