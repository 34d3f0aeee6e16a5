"""Each type, kernel and kind of weight beside scikit-learn."""

import itertools

import numpy as np
import pytest
from client import packed
from numpy.testing import assert_allclose
from svm_check import EXACT, PROBES, REFERENCE, X, predict, problem, triplets

ROUNDING = 1e-4  # scikit-learn keeps kernel values in float32


def name_of(fit):
    fields = (key if key == "sample_weight" else f"{key}={v}" for key, v in fit["fields"].items())
    return ",".join([fit["target"], *fields])


def laplacian(rows):
    return np.exp(-0.5 * abs(rows[:, None] - X).sum(axis=2))


def compare(daemon, fit, form, solver):
    prepare = laplacian if fit["fields"].get("kernel") == "precomputed" else np.array
    request = problem(fit["target"]) | fit["fields"] | {"X": form(prepare(X)), "solver": solver}
    reply = daemon.post("/svm/train", request | EXACT)
    model = reply["model"]
    assert reply["status"] == "optimal"
    assert model["support"] == fit["support"]
    assert_allclose(model["dual_coef"], fit["dual_coef"], atol=ROUNDING, rtol=ROUNDING)
    answer = predict(daemon, reply, form(prepare(PROBES)))
    assert_allclose(answer["decision_values"], fit["decision_values"], atol=ROUNDING)
    assert_allclose(answer["predictions"], fit["predictions"], atol=ROUNDING)
    assert_allclose(model["intercept"], fit["intercept"], atol=ROUNDING)
    return reply


def fits(keep):
    chosen = [fit for fit in REFERENCE["fits"] if keep(fit["fields"])]
    return pytest.mark.parametrize("fit", chosen, ids=name_of)


@fits(lambda fields: True)
@pytest.mark.parametrize("solver", ["auto", "decomposition"])
def test_dense_rows(daemon, fit, solver):
    reply = compare(daemon, fit, packed, solver)
    assert solver in ("auto", reply["solver"])


@fits(lambda fields: fields.get("kernel") != "sigmoid")
def test_interior_point(daemon, fit):
    assert compare(daemon, fit, np.array, "interior_point")["solver"] == "interior_point"


@fits(lambda fields: fields.get("kernel") != "precomputed" and "scale" not in fields)
def test_sparse_rows_give_sparse_support_vectors(daemon, fit):
    model = compare(daemon, fit, triplets, "auto")["model"]
    vectors = model["support_vectors"]
    assert vectors["shape"] == [len(fit["support"]), X.shape[1]]
    assert vectors["values"] == [value for value in X[fit["support"]].flat if value]


def test_sparse_and_dense_rows_scale_to_the_same_rbf_machine(daemon):
    rows, probes = (np.c_[M + 5, np.ones(len(M))] for M in (X, PROBES))
    request = problem("two_classes") | EXACT | {"scale": True}
    dense, sparse = (daemon.post("/svm/train", request | {"X": M}) for M in (rows, triplets(rows)))
    assert sparse["model"]["gamma"] == pytest.approx(dense["model"]["gamma"])
    got, expected = (predict(daemon, reply, probes) for reply in (sparse, dense))
    assert_allclose(got["decision_values"], expected["decision_values"], atol=1e-6)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_columns_that_no_row_uses_change_nothing(daemon, kernel):
    def widened(rows):
        sent = triplets(rows)
        return sent | {"shape": (len(rows), 100_000), "cols": 7 + 1000 * sent["cols"]}

    request = problem("two_classes") | EXACT | {"kernel": kernel, "gamma": 0.5}
    narrow, wide = (daemon.post("/svm/train", request | {"X": M}) for M in (X, widened(X)))
    assert_allclose(
        predict(daemon, wide, widened(PROBES))["decision_values"],
        predict(daemon, narrow, PROBES)["decision_values"],
        atol=1e-5,
    )


def test_sparse_rows_are_scaled_but_not_centred(daemon):
    request, spread = problem("two_classes") | EXACT | {"kernel": "poly"}, X.std(axis=0)
    scaled = daemon.post("/svm/train", request | {"X": triplets(X), "scale": True})
    divided = daemon.post("/svm/train", request | {"X": X / spread})
    assert "indptr" in scaled["model"]["support_vectors"]
    assert_allclose(
        predict(daemon, scaled, triplets(PROBES))["decision_values"],
        predict(daemon, divided, PROBES / spread)["decision_values"],
        atol=1e-6,
    )


def test_sparse_precomputed_kernel(daemon):
    fit = next(fit for fit in REFERENCE["fits"] if fit["fields"] == {"kernel": "precomputed"})
    assert "support_vectors" not in compare(daemon, fit, triplets, "auto")["model"]


def test_objective_is_the_sum_over_pairs(daemon):
    request = problem("four_classes") | {"gamma": 0.5} | EXACT
    y, total = np.array(request["y"]), 0
    for pair in itertools.combinations(range(4), 2):
        rows = np.isin(y, pair)
        model = daemon.post("/svm/train", request | {"X": X[rows], "y": y[rows]})["model"]
        vectors, [coefficients] = np.array(model["support_vectors"]), np.array(model["dual_coef"])
        K = np.exp(-0.5 * ((vectors[:, None] - vectors) ** 2).sum(axis=2))
        total += coefficients @ K @ coefficients / 2 - abs(coefficients).sum()
    reply = daemon.post("/svm/train", request)
    assert reply["objective"] == pytest.approx(total, rel=1e-7)
    assert reply["model"]["n_support"] == np.bincount(y[reply["model"]["support"]]).tolist()


@pytest.mark.parametrize("target", REFERENCE["leave_one_out"])
def test_tune_scales_inside_each_fold(daemon, target):
    expected = {(s["C"], s["gamma"]): s["score"] for s in REFERENCE["leave_one_out"][target]}
    C, gamma = (sorted(set(values)) for values in zip(*expected, strict=True))
    tune = {"C": C, "gamma": gamma, "folds": len(X)}
    reply = daemon.post("/svm/train", problem(target) | {"scale": True, "tune": tune} | EXACT)
    scores = {(s["C"], s["gamma"]): s["score"] for s in reply["tuning"]["scores"]}
    assert scores == pytest.approx(expected, abs=ROUNDING)
