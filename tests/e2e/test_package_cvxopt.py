"""convexd.solvers beside CVXOPT's, on the same arguments."""

import inspect

import convexd
import numpy as np
import pytest
from convexd import solvers
from package_support import url_of

cvxopt = pytest.importorskip("cvxopt")
matrix = cvxopt.matrix
pytestmark = [pytest.mark.clients, pytest.mark.filterwarnings("error::convexd.ConvexdWarning")]
TIGHT = {"show_progress": False, "abstol": 1e-9, "reltol": 1e-9, "feastol": 1e-9}
N = 4


@pytest.fixture(autouse=True)
def configured(daemon, monkeypatch):
    monkeypatch.setenv("CONVEXD_URL", url_of(daemon))
    monkeypatch.setattr(solvers, "options", {})
    for option, value in TIGHT.items():  # its socp reads no others
        monkeypatch.setitem(cvxopt.solvers.options, option, value)


def arguments(name, seed):
    """A strictly feasible and bounded problem, in the order in which the function takes it."""
    rng = np.random.default_rng(seed)
    root = rng.standard_normal((N, N))
    P, q = matrix(root @ root.T), matrix(5 * rng.standard_normal(N))
    A, b = matrix(rng.standard_normal((1, N))), matrix(0.1)
    Gl, hl = matrix(np.vstack([np.eye(N), -np.eye(N)])), matrix(1 + rng.random(2 * N))
    Gq, hq = matrix(rng.standard_normal((3, N))), matrix([2.0, 0, 0])
    blocks = rng.standard_normal((3, 3, N))
    Gs, hs = matrix((blocks + blocks.transpose(1, 0, 2)).reshape(9, N)), matrix(3 * np.eye(3))
    G, h, dims = matrix([Gl, Gq, Gs]), matrix([hl, hq, hs[:]]), {"l": 2 * N, "q": [3], "s": [3]}
    return {
        "qp": (P, q, Gl, hl, A, b),
        "coneqp": (P, q, G, h, dims, A, b),
        "lp": (q, Gl, hl, A, b),
        "conelp": (q, G, h, dims, A, b),
        "socp": (q, Gl, hl, [Gq, -Gq], [hq, 2 * hq], A, b),
        "sdp": (q, Gl, hl, [Gs], [hs], A, b),
    }[name]


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(theirs, list):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(theirs, matrix):
        assert (ours.size, ours.typecode) == (theirs.size, theirs.typecode)
        assert list(ours) == pytest.approx(list(theirs), abs=1e-3)
    else:
        assert ours == pytest.approx(theirs, abs=1e-6)


def compare(name, *given, unlike=()):
    ours = getattr(solvers, name)(*given, options=TIGHT)
    theirs = getattr(cvxopt.solvers, name)(*given)
    assert ours.keys() == theirs.keys() | {"convexd"}
    for key in theirs.keys() - {"iterations", *unlike}:
        assert_same(ours[key], theirs[key])
    return ours


NAMES = ["qp", "coneqp", "lp", "conelp", "socp", "sdp"]


@pytest.mark.parametrize("name", NAMES)
def test_arguments_come_in_the_same_order(name):
    def positional(module):
        found = inspect.signature(getattr(module, name)).parameters.values()
        return [each.name for each in found if each.kind is each.POSITIONAL_OR_KEYWORD]

    assert positional(solvers) == [
        each for each in positional(cvxopt.solvers) if each[0] not in "xy"
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", NAMES)
def test_every_key_agrees(name, seed):
    assert compare(name, *arguments(name, seed))["status"] == "optimal"


def test_parts_may_be_left_out_or_sparse():
    P, q, G, h, A, b = arguments("qp", 0)
    compare("qp", P, q, unlike=["relative gap"])
    compare("qp", cvxopt.sparse(P), q, cvxopt.sparse(G), h, cvxopt.sparse(A), b)
    compare("qp", P, q, G, h, matrix(0.0, (0, N)), matrix(0.0, (0, 1)))
    compare("socp", matrix(1.0), None, None, [matrix([0.0, 1])], [matrix([1.0, 0])])


def test_only_lower_triangles_are_read():
    P, q, G, h, *rest = arguments("coneqp", 0)
    upper = [11 + row for row in (3, 6, 7)]
    P[0, 1:], P[1, 2:], P[2, 3], G[upper, :], h[upper] = 0, 0, 0, 0, 0
    compare("coneqp", P, q, G, h, *rest)
    for spoilt, place in ((h, upper[0]), (G, (upper[1], 2)), (P, (0, 1))):
        spoilt[place] = 9
        with pytest.warns(convexd.ConvexdWarning, match="Only lower triangles"):
            compare("coneqp", P, q, G, h, *rest)
        spoilt[place] = 0


def test_certificates_are_scaled_alike():
    one = matrix(1.0)
    assert (
        compare("lp", 2 * one, matrix([1.0, 3]), matrix([-3.0, 0]))["status"] == "dual infeasible"
    )
    assert compare("lp", one, -one, -3 * one, one, one)["status"] == "primal infeasible"
    lower = [matrix([-1.0, -0.5, 0, -1])], [matrix(np.eye(2))]
    assert compare("sdp", -one, None, None, *lower)["status"] == "dual infeasible"
    lower = [matrix([-1.0, 0, 0, 1])], [matrix([[0.0, 2], [0, 0]])]
    z = solvers.sdp(one, Gs=lower[0], hs=lower[1])["zs"][0]
    assert (2 * 2 * z[1, 0], z[0, 0] - z[1, 1]) == pytest.approx((-1, 0), abs=1e-6)


def test_a_qp_without_an_optimum_is_unknown_and_says_why():
    result = solvers.qp(matrix(1.0), matrix(1.0), matrix([1.0, -1]), matrix([0.0, -1]))
    assert (result["status"], result["convexd"]["status"]) == ("unknown", "infeasible")
    assert np.isnan(result["x"][0])


def test_options_and_starts():
    given = arguments("coneqp", 0)
    solvers.options.update(maxiters=1, show_progress=False, glpk={"msg_lev": "GLP_MSG_OFF"})
    assert solvers.coneqp(*given)["status"] == "unknown"
    loose, tight = (
        solvers.coneqp(*given, options={"reltol": t, "feastol": t}) for t in (1e-2, 1e-9)
    )
    assert loose["iterations"] < tight["iterations"]
    assert solvers.coneqp(*given, options={"reltol": 0, "abstol": 1e-9})["gap"] < 2e-9
    P, q, G, h, *_ = arguments("qp", 0)
    result = solvers.qp(P, q, G, h, solver="mosek", kktsolver="ldl", initvals={"x": q}, options={})
    x = result["x"]
    assert (x.T * P * x / 2 + q.T * x)[0] == pytest.approx(result["primal objective"])


def test_numpy_in_gives_numpy_out(daemon, monkeypatch):
    monkeypatch.delenv("CONVEXD_URL")
    monkeypatch.setattr(solvers, "client", convexd.Client(url_of(daemon)))
    result = solvers.qp(np.eye(2), np.array([-1, -4]), np.eye(2), [np.inf, 2])
    assert result["x"] == pytest.approx(np.array([1, 2]))
    assert (result["gap"], result["primal infeasibility"]) == pytest.approx((0, 0))


def test_cvxopt_takes_the_arrays_of_a_stored_model(daemon):
    with convexd.Client(url_of(daemon)) as client:
        model = client.model(client.qp(np.eye(2), matrix([1, 2]), store=True)["model_id"])
    assert list(matrix(model["q"])) == [1, 2]


def test_wrong_arguments_are_named():
    P, q, G, h, *_ = arguments("qp", 0)
    with pytest.raises(TypeError, match="G must be a matrix"):
        solvers.coneqp(P, q, print, h)
    with pytest.raises(convexd.ConvexdError, match="dims"):
        solvers.coneqp(P, q, G, h, {"l": 3, "q": [], "s": []})
