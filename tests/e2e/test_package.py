"""The Python package's arrays, routes, models and jobs, against a real daemon."""

import inspect
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import convexd
import numpy as np
import pytest
import scipy.sparse as sp
from client import PATIENCE, ROOT
from convexd import encoding
from job_client import await_running, endless, submit
from package_support import url_of

pytestmark = [pytest.mark.clients, pytest.mark.filterwarnings("error")]

P = np.array([[4.0, 1], [1, 2]])
SIMPLEX = {"P": P, "q": [1, 1], "A": [[1, 1]], "b": 1, "lb": 0}
MATRIX_FORMS = {
    "lists": np.ndarray.tolist,
    "rows as arrays": list,
    "by column": np.asfortranarray,
    "strided": lambda M: np.repeat(M, 2, axis=1)[:, ::2],
    **{name: lambda M, name=name: M.astype(name) for name in ("f2", "f4", ">f8", "g", "i1", ">i4")},
    "objects": lambda M: M.astype(object),
    "masked": np.ma.masked_invalid,
    **{
        name: lambda M, name=name: sp.csr_matrix(M).asformat(name) for name in ("csr", "csc", "dok")
    },
    "integer coo array": lambda M: sp.coo_array(M.astype(int)),
}


@pytest.fixture
def client(daemon):
    with convexd.Client(url_of(daemon), timeout=PATIENCE) as connected:
        yield connected


def blobs(rows=60):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % 3
    return rng.standard_normal((rows, 4)) + 6 * np.eye(4)[y], y


@pytest.mark.parametrize("form", MATRIX_FORMS.values(), ids=MATRIX_FORMS)
def test_matrix_forms(client, form):
    G = np.array([[1.0, 2], [0, -1], [-3, 0], [0, 0]])  # empty enough to stay sparse, unlike P
    reply = client.qp(
        form(P), np.array([-20, -20]), form(G), form(np.array([[3.0], [0], [0], [1]]))
    )
    assert reply["x"] == pytest.approx([20 / 7, 1 / 14])
    assert reply["s"] == pytest.approx([3, 0, 0, 1] - G @ reply["x"])


@pytest.mark.parametrize("size", [encoding.PIECE // 8 + more for more in (-1, 0, 1, 2, 30001)])
def test_long_arrays_arrive_bit_for_bit(client, size):
    lb = np.random.default_rng(size).standard_normal(size)
    assert np.array_equal(client.qp(q=np.ones(size), lb=lb)["x"], lb)


def test_a_mostly_empty_matrix_is_sent_short(client):
    n = 100
    G = np.vstack([-np.eye(n), np.zeros((1, n))])
    assert convexd.calls.qp(G=G).body.size < G.nbytes / 10
    assert client.qp(q=np.ones(n), G=G, h=np.arange(n + 1))["x"] == pytest.approx(-np.arange(n))
    G[7, 3] = np.nan
    with pytest.raises(convexd.ConvexdError, match="G"):
        client.qp(q=np.ones(n), G=G, h=np.arange(n + 1))


def test_absent_bounds_and_empty_matrices(client):
    none = {"A": np.zeros((0, 2)), "b": np.zeros(0), "ub": np.inf, "lb": np.array([-np.inf, 1])}
    reply = client.qp(P, [0, 0], np.eye(2), np.array([np.inf, 5]), **none)
    assert reply["x"] == pytest.approx([-0.25, 1])
    assert list(reply["s"]) == [np.inf, 4]
    assert reply["y"].shape == (0,)
    assert client.qp(P, [0, 0], sp.csr_matrix((0, 2)), [])["status"] == "optimal"
    assert client.qp(sp.csr_matrix((2, 2)), [1, 1], lb=0)["status"] == "optimal"


@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix])
def test_booleans_count_as_numbers_except_in_labels(client, form):
    X = form(np.eye(3, dtype=bool))
    assert client.qp(X, np.array([True, False, True]))["x"] == pytest.approx([-1, 0, -1])
    trained = client.svm_train(X, np.array([True, False, False]), C=100, store=False)
    assert convexd.to_json(client.svm_predict(trained, X)["predictions"]) == "[true,false,false]"


def test_certificate_is_arrays(client):
    reply = client.qp(q=[1], G=[[1]], h=[0], lb=1)
    assert reply["status"] == "infeasible"
    assert reply["certificate"]["z"] - reply["certificate"]["z_lb"] == pytest.approx([0])


def test_refusal_has_detail_and_pointer(client, daemon):
    with pytest.raises(convexd.ConvexdError, match=r"length.*HTTP 422, at /G/1") as raised:
        client.qp(P, [1, 1], [[1, 2], [3]], [1, 1])
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.pointer) == (422, "/G/1")
    assert daemon.records(request_id=error.request_id)


def test_what_is_no_real_number_is_not_guessed(client):
    with pytest.raises(TypeError, match="complex"):
        client.qp(P + 1j, [1, 1])
    with pytest.raises(convexd.ConvexdError, match="/q/1"):
        client.qp(P, np.ma.array([1.0, 2], mask=[False, True]))


def test_stored_problem_and_batch(client):
    model_id = client.qp(**SIMPLEX, store=True)["model_id"]
    assert client.qp(model_id=model_id, b=np.float64(2))["x"] == pytest.approx([0.5, 1.5])
    with pytest.warns(convexd.ConvexdWarning, match="not optimal in 1 of the 2"):
        batch = client.qp_batch(model_id=model_id, cases=({"b": np.array([b])} for b in (4.0, -1)))
    assert batch["results"][0]["x"] == pytest.approx([1, 3])
    assert batch["results"][1]["status"] == "infeasible"
    assert np.array_equal(sp.csr_matrix(client.model(model_id)["P"]).toarray(), P)


def test_cone(client):
    G, h = np.vstack([np.zeros(2), -np.eye(2)]), [5, 0, 0]
    reply = client.cone(None, [3, 4], G, h, {"q": [np.int64(3)]})
    assert reply["x"] == pytest.approx([-3, -4], abs=1e-6)


@pytest.mark.parametrize(
    "classes", [[1, 2, 3], [0.5, 1.5, 2], ["a", 'ü"', "c"], [False, True, True]], ids=str
)
@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix])
def test_svm_returns_labels_as_sent(client, classes, form):
    X, y = blobs()
    y = np.array(classes)[y]
    trained = client.svm_train(form(X), y, C=np.float32(2), class_weight={y[0]: 2})
    assert sp.issparse(trained["model"]["support_vectors"]) == sp.issparse(form(X))
    exported = json.loads(convexd.to_json(trained["model"]))
    decisions = []
    for model in (trained, trained["model_id"], client.model(trained["model_id"]), exported):
        reply = client.svm_predict(model, form(X), decision_values=True)
        assert reply["predictions"].dtype == y.dtype
        assert np.array_equal(reply["predictions"], y)
        decisions.append(reply["decision_values"])
    assert all(np.array_equal(decisions[0], other) for other in decisions)


def test_metric_from_labels_equals_that_from_groups(client):
    X, y = blobs(30)
    learned = client.metric_learn(X, y, store=False)
    grouped = client.metric_learn(groups=(X[y == k] for k in range(3)))
    assert grouped["objective"] == pytest.approx(learned["objective"], rel=1e-5)
    assert client.metric_transform(learned, X)["X"] == pytest.approx(X @ learned["model"]["L"].T)
    assert client.metric_transform(grouped, X, components=2)["X"].shape == (30, 2)


def test_warnings_point_at_the_caller(client):
    with pytest.warns(convexd.ConvexdWarning, match="gamma") as caught:
        client.svm_train(*blobs(), kernel="linear", gamma=1, store=False)
    assert caught[0].filename == __file__


def test_models_are_listed_across_pages_and_kept_by_key(start, tmp_path):
    (tmp_path / "keys").write_text(f"ann:{'a' * 32}\nbob:{'b' * 32}\n")
    url = url_of(start("--api-keys-file", tmp_path / "keys"))
    with convexd.Client(url, "a" * 32 + "\n") as ann, convexd.Client(url, "b" * 32) as bob:
        ids = [ann.qp(1, 1, store=True)["model_id"] for _ in range(102)]
        ann.delete_model(ids.pop())
        assert [model["id"] for model in ann.models("qp")] == ids[::-1]
        assert list(bob.models()) == []
        with pytest.raises(convexd.ConvexdError, match="404"):
            ann.model("../jobs")
        assert "aaaa" not in repr(ann) + repr(ann.settings)
    with convexd.Client(url) as stranger, pytest.raises(convexd.ConvexdError, match="401"):
        stranger.qp(1, 1)


def test_threads_and_copies_get_their_own_answers(client):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda k: client.qp(1, -k)["x"][0], range(200)))
    assert answers == pytest.approx(range(200))
    with pickle.loads(pickle.dumps(client)) as copy:
        assert copy.qp(1, -3)["x"] == pytest.approx([3])


def test_job_gives_the_usual_reply_and_draws_a_bar(client, capsys):
    job = client.qp_batch.submit(**SIMPLEX, cases=[{"b": 4}, {}])
    assert job.wait(progress=True)["results"][0]["x"] == pytest.approx([1, 3])
    assert "/qp/batch [####################] succeeded" in capsys.readouterr().err
    assert client.job(job.id).wait()["results"][1]["x"] == pytest.approx([0.25, 0.75])
    assert capsys.readouterr().err == ""
    assert job.id in [found["id"] for found in client.jobs("succeeded")]
    job.delete()
    with pytest.raises(convexd.ConvexdError, match="404"):
        job.wait()


def test_bar_follows_cases_and_digits(capsys):
    def draw(bar, **progress):
        bar({"route": "/qp", "state": "running", "progress": {"iteration": 5} | progress})
        return capsys.readouterr().err.count("#")

    assert draw(convexd.progress.ProgressBar(20, None)) == 5
    bar = convexd.progress.ProgressBar(None, 1e-6)
    assert [draw(bar, gap=gap, objective=100) for gap in (1e4, 0.9, 0)] == [0, 10, 20]


def test_failed_job_raises_its_error(start):
    with convexd.Client(url_of(start("--model-quota", "1"))) as client:
        job = client.qp.submit(**SIMPLEX, store=True)
        with pytest.raises(convexd.ConvexdError, match="507"):
            job.wait()


def test_wait_times_out_reports_progress_and_sees_a_cancellation(client, daemon):
    job = client.job(submit(daemon, *endless()).removeprefix("/jobs/"))
    with pytest.raises(TimeoutError):
        job.wait(timeout=0.1)
    with pytest.raises(convexd.ConvexdError, match="was cancelled"):
        job.wait(progress=lambda view: view["progress"]["iteration"] and job.cancel())


def test_wait_outlasts_a_restart(start):
    first = start()
    path = submit(first, *endless())
    await_running(first, path)
    restart = threading.Thread(target=lambda: (first.stop(), start("--port", str(first.port))))

    def watch(view):
        if not restart.ident:
            restart.start()
        if view["attempts"] == 2:
            job.cancel()

    with convexd.Client(url_of(first)) as client:
        job = client.job(path.removeprefix("/jobs/"))
        with pytest.raises(convexd.ConvexdError, match="was cancelled"):
            job.wait(progress=watch, timeout=PATIENCE)
    restart.join()


def test_ctrl_c_cancels_the_job(daemon):
    path = submit(daemon, *endless())
    script = (
        "import convexd, signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "convexd.Client().job(sys.argv[1]).wait(progress=True)"
    )
    variables = os.environ | {"PYTHONPATH": ROOT / "api/python", "CONVEXD_URL": url_of(daemon)}
    command = [sys.executable, "-c", script, path.removeprefix("/jobs/")]
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE) as waiting:
        assert waiting.stderr.read(10) == b"\r/qp/batch"
        waiting.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in waiting.communicate(timeout=PATIENCE)[1]
    assert daemon.get(path)["state"] == "cancelled"


@pytest.mark.parametrize("method", ["qp", "qp_batch", "cone"])
def test_every_field_of_a_route_is_an_argument(daemon, method):
    schema = daemon.get("/openapi.json")
    body = schema["paths"]["/" + method.replace("_", "/")]["post"]["requestBody"]
    request = body["content"]["application/json"]["schema"]
    request = schema["components"]["schemas"].get(request.get("$ref", "").split("/")[-1], request)
    arguments = inspect.signature(getattr(convexd.calls, method)).parameters
    assert set(request["properties"]) <= set(arguments)
