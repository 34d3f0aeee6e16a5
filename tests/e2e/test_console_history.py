"""The iterates that /qp and /cone return for the console's convergence plot."""

import json

import pytest
from client import ROOT


@pytest.mark.parametrize("name", ["cone/portfolio", "cone/correlation"])
def test_history_leads_to_the_answer_and_does_not_change_it(daemon, name):
    body = json.loads((ROOT / f"api/examples/{name}.json").read_text())
    plain, traced = daemon.post("/cone", body), daemon.post("/cone", body | {"history": True})
    assert "history" not in plain
    assert (traced["x"], traced["iterations"]) == (plain["x"], plain["iterations"])
    first, *_, last = steps = traced["history"]
    assert [step["iteration"] for step in steps] == list(range(len(steps)))
    assert last["gap"] < 1e-3 * first["gap"]
    assert last["objective"] == pytest.approx(plain["objective"], abs=1e-4)
