"""POST /cone: what is sent, and how it runs."""

import numpy as np
import pytest
from cone_planted import with_optimum
from job_client import await_end, offer, submit

# The larger eigenvalue of [[2, 1], [1, 2]], and an unused variable that has an upper triangle.
REQUEST = {
    "q": [1, 0],
    "G": [[-1, 0], [0, 1], [0, 1], [-1, 0]],
    "h": [-2, -1, -1, -2],
    "lb": [None, 0],
    "ub": [None, 0],
    "dims": {"s": [2]},
}


@pytest.mark.parametrize(
    "change",
    [
        {"h": [-2, -1, 0, -2]},
        {"G": [[-1, 0], [0, 1], [0, 0], [-1, 0]]},
        {"h": [-2, -1, -1.000001, -2]},
        {"dims": {"l": 0, "q": [], "s": 2}},
    ],
)
def test_lower_triangle_is_read_and_both_come_back(daemon, change):
    reply = daemon.post("/cone", REQUEST | change)
    assert reply["s"] == pytest.approx([1, -1, -1, 1], abs=1e-7)
    assert reply["z"] == pytest.approx([0.5] * 4, abs=1e-7)


@pytest.mark.parametrize(
    ("change", "pointer", "words"),
    [
        ({"dims": {"s": [3]}}, "/dims", "calls for 9 rows, but G and h have 4"),
        ({"dims": {"q": [3]}}, "/dims", "l counts the linear rows"),
        ({"dims": {"l": 1, "s": [2]}}, "/dims", "not just a triangle"),
        ({"dims": {"s": [2**31 - 1]}}, "/dims", "calls for"),
        ({"dims": {"q": [4, 0]}}, "/dims/q/1", "at least one row"),
        ({"dims": {"q": [-4]}}, "/dims/q/0", "whole number"),
        ({"dims": {"s": [1.5]}}, "/dims/s/0", "whole number"),
        ({"dims": {"l": -1}}, "/dims/l", "0"),
        ({"dims": {"ep": 1}}, "/dims/ep", "ep"),
        ({"G": None, "h": None}, "/dims", "have 0"),
        ({"h": [-2, -1, 1, -2]}, "/h/2", "not symmetric"),
        ({"h": [-2, 0, -1, -2]}, "/h/2", "lower one alone"),
        ({"G": [[-1, 0], [0, 1], [0, 2], [-1, 0]]}, "/G/2/1", "column 1 of G"),
        ({"h": [None, -1, -1, -2]}, "/h/0", "no bound"),
        ({"h": [1, 1e20, 0, 0], "dims": {"l": 1, "q": [3]}}, "/h/1", "no bound"),
    ],
)
def test_refusal(daemon, change, pointer, words):
    problem = daemon.refusal("/cone", REQUEST | change)
    assert problem["pointer"] == pointer
    assert words in problem["detail"]
    assert offer(daemon, "/cone", REQUEST | change).status == 422


def test_half_of_an_upper_triangle_is_refused(daemon):
    h = np.tril(np.ones((3, 3))) + np.eye(3, k=2)
    request = {"q": [1], "G": -np.eye(3).reshape(9, 1), "h": h.ravel("F"), "dims": {"s": [3]}}
    assert daemon.refusal("/cone", request)["pointer"] == "/h/3"


def test_qp_takes_no_dims(daemon):
    assert daemon.refusal("/qp", REQUEST)["pointer"] == "/dims"


def test_stored_problem_takes_new_vectors(start):
    first = start()
    model_id = first.post("/cone", REQUEST | {"store": True})["model_id"]
    first.stop()
    daemon, changed = start(), {"model_id": model_id, "h": [-5, -2, 0, -5]}
    assert daemon.post("/cone", changed)["objective"] == pytest.approx(7)
    assert daemon.post("/cone", changed | {"lb": [None, 1], "ub": [None, 1]})["x"] == pytest.approx(
        [8, 1]
    )
    assert daemon.get(f"/models/{model_id}")["model"]["kind"] == "cone"
    assert daemon.refusal("/cone", changed | {"h": [0, 1, 2, 0]})["pointer"] == "/h/2"
    assert daemon.refusal("/cone", changed | {"dims": {"l": 4}})["pointer"] == "/dims"
    assert daemon.refusal("/qp", changed)["pointer"] == "/model_id"


def test_job_gives_the_same_answer(daemon):
    request = with_optimum(1)[0]
    job = await_end(daemon, submit(daemon, "/cone", request))
    assert job["result"]["x"] == daemon.post("/cone", request)["x"]


@pytest.mark.parametrize(
    ("options", "status"),
    [({"max_iterations": 2}, "iteration_limit"), ({"time_limit": 1e-9}, "time_limit")],
)
def test_limit_returns_a_point(daemon, options, status):
    request = with_optimum(1)[0]
    reply = daemon.post("/cone", request | {"options": options})
    assert reply["status"] == status
    assert reply["s"] == pytest.approx(request["h"] - request["G"] @ reply["x"])
    assert np.isfinite(list(reply["residuals"].values())).all()
