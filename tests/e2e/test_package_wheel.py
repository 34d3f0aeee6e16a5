"""The package as a user gets it: built as a wheel, and installed outside the checkout."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from client import ROOT, environment
from package_support import url_of

pytest.importorskip("cvxpy")
pytestmark = pytest.mark.clients

PREAMBLE = """
import json, sys
import numpy as np
import convexd
assert "/installed/" in convexd.__file__ and "cvxpy" not in sys.modules
request, expect = (json.load(open(sys.argv[1]))[key] for key in ("request", "expect"))
client = convexd.Client()
"""

METRIC_MODEL = """
import cvxpy as cp
from convexd.cvxpy import Convexd

X = np.vstack(request["groups"])
group = np.repeat([0, 1], [len(points) for points in request["groups"]])
same = group[:, None] == group
A = cp.Variable((2, 2), PSD=True)
def distances(i, j):
    return cp.sum(cp.multiply((X[i] - X[j]) @ A, X[i] - X[j]), axis=1)
i, j, k = np.nonzero(same[:, :, None] & ~same[:, None, :])
hinges = cp.pos(1 + distances(i, j) - distances(i, k))
problem = cp.Problem(cp.Minimize(cp.sum(distances(*np.nonzero(same))) + cp.sum(hinges)))
problem.solve(solver=Convexd(), **request["options"])
reply = {"status": problem.status, "objective": problem.value, "model": {"A": A.value}}
reply["triplets"] = len(i)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(ROOT / "api/python", folder / "source", ignore=shutil.ignore_patterns("build"))
    pip, offline = [sys.executable, "-m", "pip", "-q"], ["--no-index", "--no-deps"]
    subprocess.run(
        [*pip, "wheel", *offline, "--no-build-isolation", "./source"], cwd=folder, check=True
    )
    [wheel] = folder.glob("convexd-*-py3-none-any.whl")
    subprocess.run([*pip, "install", *offline, "--target", folder / "installed", wheel], check=True)
    shutil.rmtree(folder / "source")
    return folder / "installed"


@pytest.fixture
def python(installed, daemon, tmp_path):
    def run(script, *arguments):
        variables = environment(PYTHONPATH=str(installed), CONVEXD_URL=url_of(daemon))
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=variables, timeout=60, text=True)

    return run


@pytest.fixture
def solve(python):
    def run(name, script):
        case = ROOT / f"tests/e2e/cases/textbook_{name}.json"
        reply = json.loads(python(f"{PREAMBLE}{script}\nprint(convexd.to_json(reply))", case))
        expect = json.loads(case.read_text())["expect"]
        assert reply["status"] == "optimal"
        assert reply["objective"] == pytest.approx(expect["objective"], rel=1e-7)
        return reply, expect

    return run


def test_wheel_is_typed_and_has_the_daemons_version(installed, daemon):
    assert (installed / "convexd/py.typed").exists()
    version = daemon.get("/openapi.json")["info"]["version"]
    assert (installed / f"convexd-{version}.dist-info").exists()


@pytest.mark.parametrize(
    "script",
    [
        "reply = client.qp(**request)",
        "from convexd import solvers\nreply = solvers.qp(*(request[name] for name in 'PqGhAb'))\n"
        "reply['objective'] = reply['primal objective']",
    ],
    ids=["client", "solvers"],
)
def test_textbook_qp(solve, script):
    reply, expect = solve("qp", script)
    assert reply["x"] == pytest.approx(expect["x"])


def test_textbook_svm(solve):
    script = """
reply = client.svm_train(np.array(request.pop("X")), np.array(request.pop("y")), **request)
reply |= client.svm_predict(reply, np.array(expect["predict"]["X"]), decision_values=True)"""
    reply, expect = solve("svm", script)
    assert reply["model"]["intercept"] == pytest.approx(expect["intercept"], abs=1e-5)
    assert len(reply["model"]["support"]) in expect["support_count"]
    assert reply["predictions"] == expect["predict"]["labels"]
    assert reply["decision_values"] == pytest.approx(expect["predict"]["decision_values"], abs=1e-5)


@pytest.mark.parametrize(
    "script", ["reply = client.metric_learn(**request)", METRIC_MODEL], ids=["client", "cvxpy"]
)
def test_textbook_metric(solve, script):
    reply, expect = solve("metric", script)
    assert reply["triplets"] == expect["triplets"]
    assert reply["model"]["A"] == pytest.approx(np.array(expect["A"]), abs=1e-5)


def test_readme_prints_what_it_says(python):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "api/python/README.md").read_text(), re.S)
    script = "\n".join(blocks)
    promised = re.findall(r"^print\(.*\)  # (.*)$", script, re.M)
    assert promised
    assert python(script).splitlines() == promised
