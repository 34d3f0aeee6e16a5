"""Every way to write an array means the same."""

import math

import numpy as np
import pytest
import scipy.sparse
from client import packed


def triplets(M):
    """Reversed, and with each entry split in two."""
    rows, cols = (np.tile(index[::-1], 2) for index in M.nonzero())
    return {"shape": M.shape, "rows": rows, "cols": cols, "values": M[rows, cols] / 2}


def compressed(M, layout, array=np.asarray):
    S = scipy.sparse.coo_matrix(M).asformat(layout)
    parts = {"indptr": S.indptr, "indices": S.indices, "values": S.data}
    return {"shape": M.shape, "format": layout} | {k: array(v) for k, v in parts.items()}


FORMS = {
    "triplets": triplets,
    "csr": lambda M: compressed(M, "csr"),
    "csc": lambda M: compressed(M, "csc"),
    "packed csr": lambda M: compressed(M, "csr", lambda part: packed(part, "int32")),
    "packed rows": lambda M: [packed(row) for row in M],
    "float64": packed,
    "float32": lambda M: packed(M, "float32"),
    "int32": lambda M: packed(M, "int32"),
    "int64": lambda M: packed(M, "int64"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(4))
def test_matrix_forms_give_the_same_answer(daemon, form, seed):
    rng = np.random.default_rng(seed)
    M, G, A = (rng.integers(-9, 9, (m, 12)) * (rng.random((m, 12)) < 0.3) for m in (12, 7, 2))
    matrices = {"P": M @ M.T + np.eye(12), "G": G, "A": A}
    vectors = {"q": 10 * rng.standard_normal(12), "h": rng.random(7), "b": [0, 0]}
    expected = daemon.post("/qp", matrices | vectors)
    reply = daemon.post("/qp", {k: FORMS[form](v) for k, v in matrices.items()} | vectors)
    assert reply["status"] == expected["status"] == "optimal"
    assert reply["x"] == pytest.approx(expected["x"], abs=1e-9)


@pytest.mark.parametrize("q", [[1, 2], [[1], [2]], [[1, 2]], packed([1, 2]), packed([[1], [2]])])
def test_vector_forms(daemon, q):
    assert daemon.post("/qp", {"P": np.eye(2), "q": q})["x"] == pytest.approx([-1, -2])


def test_flat_array_is_a_column_for_one_variable(daemon):
    reply = daemon.post("/qp", {"P": 1, "q": -9, "G": [1, 2, -1], "h": [4, 6, 0]})
    assert reply["x"] == pytest.approx([3])


@pytest.mark.parametrize("none", [None, math.inf, "inf", "+inf", "Infinity", 1e20, 1e300])
def test_no_bound(daemon, none):
    below = "-" + none.lstrip("+") if isinstance(none, str) else none and -none
    request = {"P": np.eye(2), "q": [-5, 5], "G": [[1, 0], [1, 0]], "h": [none, 9]}
    reply = daemon.post("/qp", request | {"lb": [0, below], "ub": none})
    assert reply["x"] == pytest.approx([5, -5])
    assert reply["s"] == [None, pytest.approx(4)]


@pytest.mark.parametrize("empty", [None, [], [[]], {}, "", packed(np.zeros((0, 2)))])
def test_empty_field_is_left_out(daemon, empty):
    reply = daemon.post("/qp", {"P": np.eye(2), "q": [1, 2], "G": empty, "A": empty})
    assert reply["x"] == pytest.approx([-1, -2])
    assert reply["y"] == reply["z"] == []


def test_doubles_survive_text_and_the_store_bit_for_bit(daemon):
    values = np.random.default_rng(0).standard_normal(300) * np.logspace(-300, 15, 300)
    values = np.r_[values, -0.0, 5e-324, 0.1 + 0.2, 2.0**53 + 2, 1e19]
    request = {"q": np.zeros(len(values)), "lb": values, "store": True}
    model = daemon.get("/models/" + daemon.post("/qp", request)["model_id"])["model"]
    assert np.array(model["lb"], float).tobytes() == values.tobytes()


def test_reply_is_packed_on_request(daemon):
    reply = daemon.call("POST", "/qp", {"P": np.eye(2), "q": [-1, 2]}, {"Prefer": "packed"})
    assert reply.json["x"] == packed([1, -2]) | {"shape": [2]}
