"""Three things that people come to do, from start to end, each checked by other means."""

import functools
import http.server
import json
import re
import threading

import numpy as np
import pytest
import qp_check
from client import ROOT, wait_for
from table_client import customers, objects, send, to_csv

pytest_plugins = ["console_fixtures"]


def test_frontier_with_sector_limits(daemon):
    rng, assets = np.random.default_rng(1), 40
    returns = rng.normal(5e-4, 0.01, (30, assets)) + rng.normal(0, 0.01, (30, 1))
    mean, sectors = returns.mean(0), np.eye(5)[np.arange(assets) % 5].T
    problem = {
        "P": np.cov(returns.T),  # singular, since there are fewer days than assets
        "q": np.zeros(assets),
        "G": np.vstack([-mean, sectors, -sectors]),
        "A": np.ones(assets),
        "b": 1,
        "lb": 0,
        "ub": 0.1,
    }
    targets = np.linspace(mean.mean(), mean.max(), 8)
    cases = [{"h": np.r_[-target, [0.3] * 5, [-0.05] * 5]} for target in targets]
    results = daemon.post("/qp/batch", problem | cases[0] | {"cases": cases})["results"]
    for case, result in zip(cases, results, strict=True):
        qp_check.check(problem | case, result)
    risks = [result["objective"] for result in results if result["status"] == "optimal"]
    assert 2 < len(risks) < len(cases)
    assert (np.diff(risks) > -1e-12).all()


def test_control_loop_outlives_an_infeasible_step(daemon):
    """A cart is steered to rest. A push takes it too far past its speed limit for one step."""
    horizon, motion, thrust = 8, np.array([[1, 0.2], [0, 1]]), np.array([[0.02], [0.2]])
    states = 2 * (horizon + 1)
    dynamics = np.eye(states) - np.kron(np.eye(horizon + 1, k=-1), motion)
    limits = np.r_[1e20, 1e20, [5, 1] * horizon, [1] * horizon]
    problem = {
        "P": np.diag([10, 3] * (horizon + 1) + [0.1] * horizon),
        "q": np.zeros(states + horizon),
        "A": np.hstack([dynamics, -np.kron(np.eye(horizon + 1, horizon, k=-1), thrust)]),
        "b": np.zeros(states),
        "lb": -limits,
        "ub": limits,
    }
    model_id = daemon.post("/qp", problem | {"store": True})["model_id"]
    state, failed = np.array([4.0, 0]), []
    for step in range(100):
        state[1] = -1.3 if step == 10 else state[1]
        now = {"b": np.r_[state, np.zeros(states - 2)]}
        reply = daemon.post("/qp", now | {"model_id": model_id})
        qp_check.check(problem | now, reply)
        failed += [step] * (reply["status"] == "infeasible")
        state = motion @ state + thrust[:, 0] * (reply["x"][states] if "x" in reply else 1)
    assert failed == [10]
    assert state == pytest.approx([0, 0], abs=1e-6)


@pytest.fixture
def site(tmp_path):
    """Serves the folder, on another origin than any daemon's."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def german_export(rows):
    spell = {
        "Revenue": lambda v: f"{v:,.2f} €".translate(str.maketrans(",.", ".,")),
        "Since": lambda date: date.strftime("%d.%m.%Y"),
    }
    sums = {name: sum(row[name] for row in rows) for name in ("Revenue", "Logins")}
    table = to_csv(rows, spell, delimiter=";", lineterminator="\r\n")
    last = f"Ergebnis;;;{spell['Revenue'](sums['Revenue'])};{sums['Logins']};;;{len(rows)}"
    return f"Kunden;;;;;;;\r\n;;;;;;;\r\n{table}{last}\r\n".encode("windows-1252")


@pytest.mark.browser
def test_spreadsheet_becomes_a_classifier_on_a_web_page(chromium, site, start, tmp_path):
    """The page is the one in the manual."""
    daemon, rows = start("--cors-origin", site), customers(120)
    kept = ("Customer ID", "Plan", "Revenue", "Logins", "Outcome")
    query = {"target": "Outcome", "tune": "true"}
    messy = {"charset": "windows-1252", "ignore": "Region,Since,Active"}
    trained = send(daemon, "/svm/train", german_export(rows), **query, **messy)
    clean = [{name: row[name] for name in kept} for row in objects(rows)]
    expected = daemon.post("/svm/train", {"X": clean, "target": "Outcome", "tune": True})
    assert trained["model"]["dual_coef"] == expected["model"]["dual_coef"]
    assert trained["tuning"]["best"]["score"] > 0.85

    [html] = re.findall(r"```html\n(.*?)```", (ROOT / "docs/tables.md").read_text(), re.S)
    html = html.replace("localhost:8080", f"127.0.0.1:{daemon.port}")
    html = html.replace('"<from the reply>"', json.dumps(trained["model_id"]))
    (tmp_path / "index.html").write_text(html)
    for fields, shown in (
        ({"Plan": "pro", "Revenue": "3.454,72", "Logins": "25"}, "stayed"),
        ({"Plan": "Free", "Revenue": "", "Logins": "2"}, "churned"),
        ({"Plan": "Free", "Revenue": "lots", "Logins": "2"}, 'Column "Revenue" has "lots"'),
    ):
        chromium.get(site)
        for name, typed in fields.items():
            chromium.find_element("name", name).send_keys(typed)
        chromium.find_element("tag name", "button").click()
        assert wait_for(lambda: chromium.find_element("tag name", "output").text).startswith(shown)
