"""The console in a browser. Each test also fails on an error in the browser's log, a violation of
the content security policy, or a request to anywhere else: see Page.close()."""

import contextlib
import json

import numpy as np
import pytest
from client import packed, wait_for
from console_tools import PrefixGateway, run_in_shell

pytestmark = pytest.mark.browser
pytest_plugins = ["console_fixtures"]

REGION = "The feasible region"
KEY = "a-key-for-the-console"
MARKUP = "<img src=x onerror=alert(1)>"

# The nearest point to (3, 2) in the triangle x >= 0, x[0] + 2 x[1] <= 2 is (2, 0).
TRIANGLE = {"P": [[2, 0], [0, 2]], "q": [-6, -4], "G": [[1, 2]], "h": [2], "lb": 0}


def solve(page, problem):
    page.paste(problem if isinstance(problem, str) else json.dumps(problem))
    page.click("Solve")
    page.settle()


def is_shaded(page, x, y):
    red, _, blue, opacity = page.colour_at(REGION, x, y)
    return opacity > 40 and blue > red + 60


class TestProgram:
    def test_examples(self, page, daemon, tmp_path):
        page.open(daemon)
        expected = {
            "Two variables": ("optimal", ["G[0]"]),
            "Strictly convex": ("optimal", ["G[0]"]),
            "Portfolio": ("optimal", ["G[0]", "A[0]"]),
            "Infeasible": ("infeasible", ["G[0]", "G[1]", "lb[1]"]),
            "Unbounded": ("unbounded", []),
            "Cone": ("optimal", ["G[0]", "G[1…3]"]),
        }
        assert page.texts(".chip") == list(expected)
        for name, (status, constraints) in expected.items():
            page.click(name)
            page.settle()
            assert page.texts(".badge") == [status]
            assert page.texts("[aria-label$=constraints] code") == constraints
            assert json.loads(run_in_shell(page.curl(), tmp_path))["status"] == status

    def test_convergence_has_every_iteration(self, page, daemon, tmp_path):
        page.open(daemon)
        page.click("Two variables")
        *steps, last = page.plot("The gap")["gap"]
        reply = json.loads(run_in_shell(page.curl(), tmp_path))
        history = [[step["iteration"], step["gap"]] for step in reply["history"]]
        assert steps == history[: reply["iterations"]]
        assert last == [reply["iterations"], pytest.approx(0, abs=1e-9)]

    def test_solution_and_active_constraints(self, page, daemon):
        page.open(daemon)
        solve(page, TRIANGLE | {"q": [-6, -2]})
        assert page.facts()["Objective"] == "-8"
        assert page.rows("Solution") == [["x[0]", "2"], ["x[1]", "0"]]
        assert page.rows("Active constraints") == [
            ["G[0]", "x[0] + 2 x[1] ≤ 2", "2"],
            ["lb[1]", "x[1] ≥ 0", "2"],
        ]
        assert page.plot(REGION)["unconstrained minimum"] == [[3, 1]]
        assert page.download("Download x").splitlines()[1:] == ["0,2", "1,0"]
        assert json.loads(page.download("Download the reply"))["x"] == [2, 0]

    def test_constraint_that_is_merely_near_is_not_active(self, page, daemon):
        page.open(daemon)
        disc = {"G": [[0, 0], [-1, 0], [0, -1]], "h": [9, 0, 0], "dims": {"q": [3]}, "lb": -5}
        for problem, active in [
            ({"q": [1, 1], "lb": 1e6, "ub": 1e6 + 1}, ["lb[0]", "lb[1]"]),
            (disc | {"P": [[2, 0], [0, 2]], "q": [-6, -4]}, []),
            (disc | {"q": [1, 1]}, ["lb[0]", "lb[1]"]),
        ]:
            solve(page, problem)
            assert page.texts(".badge") == ["optimal"]
            assert page.texts("[aria-label$=constraints] code") == active

    def test_region_is_drawn_from_any_form_of_array(self, page, daemon):
        page.open(daemon)
        for change in [
            {},
            {"G": [1, 2], "h": 2, "lb": [[0], [0]], "ub": [float("inf"), None]},
            {"G": [[1, 2], [1, 0]], "h": [2, 1e20], "ub": "inf"},
            {"G": packed([[1, 2]], "int64"), "q": packed([-6, -4], "float32")},
            {"G": {"shape": [1, 2], "rows": [0, 0, 0], "cols": [1, 0, 1], "values": [1, 1, 1]}},
            {"G": {"shape": [1, 2], "format": "csc", "indptr": [0, 1, 2], "indices": [0, 0]}
                  | {"values": [1, 2]}},
        ]:  # fmt: skip
            solve(page, TRIANGLE | change)
            assert page.plot(REGION)["solution"] == [pytest.approx([2, 0])]
            points = [(0.3, 0.3), (1.3, 0.2), (1.3, 0.6), (-0.2, 0.3), (0.7, -0.15)]
            assert [is_shaded(page, *point) for point in points] == [True] * 2 + [False] * 3

    @pytest.mark.parametrize(
        "disc",
        [
            {"G": [[0, 0], [-1, 0], [0, -1]], "h": [1, 0, 0], "dims": {"q": [3]}},
            {"G": [[-1, 0], [0, -1], [0, 0], [1, 0]], "h": [1, 0, 0, 1], "dims": {"s": [2]}},
        ],
    )
    def test_cone_is_drawn_round(self, page, daemon, disc):
        page.open(daemon)
        solve(page, disc | {"q": [3, 4]})
        assert "/cone'" in page.curl()
        assert page.plot(REGION)["solution"] == [pytest.approx([-0.6, -0.8], abs=1e-4)]
        for angle in np.arange(-1, 3.6, 0.7):
            ray = np.array([np.cos(angle), np.sin(angle)])
            assert (is_shaded(page, *0.95 * ray), is_shaded(page, *1.05 * ray)) == (True, False)

    def test_cone_in_conflict_is_drawn_beside_its_rival(self, page, daemon):
        page.open(daemon)
        G, h = [[-1, 0], [0, 0], [-1, 0], [0, -1]], [-3, 2, 0, 0]
        solve(page, {"q": [1, 1], "G": G, "h": h, "dims": {"l": 1, "q": [3]}})
        assert [row[0] for row in page.rows("Conflicting constraints")] == ["G[0]", "G[1…3]"]
        assert [page.colour_at(REGION, x, 0.3)[3] > 0 for x in (1.3, 2.4, 3.4)] == [
            True,
            False,
            True,
        ]

    def test_refusal_is_shown_as_text_and_its_curl_is_inert(self, page, daemon, tmp_path):
        page.expected_statuses = {400, 422}
        page.open(daemon)
        solve(page, '{"q": [1,\n 2 3]}')
        assert "line 2" in page.texts("[role=alert]")[0]
        solve(page, {"q": 1, f"{MARKUP}'$(touch made)`touch made`": 1})
        [shown] = page.texts("[role=alert]")
        assert MARKUP in shown
        assert json.loads(run_in_shell(page.curl(), tmp_path))["detail"] == shown
        assert not (tmp_path / "made").exists()

    def test_large_file_as_a_job(self, page, daemon):
        page.open(daemon)
        page.drop("large.json", json.dumps({"q": [1] * 50_000, "lb": 2}))
        page.control("As a job, which outlives this page").click()
        page.click("Solve")
        assert page.facts()["Objective"] == "100000"
        assert len(page.rows("Solution")) == 200
        assert "The first 200 of 50,000 rows." in page.texts(".note")
        assert "Prefer: respond-async" in page.curl()


def test_job_is_watched_cancelled_and_deleted(page, start):
    daemon = start("--threads", "1")
    page.open(daemon, "jobs")
    page.wait_for_text(".empty", "No jobs")
    page.click("Start a slow job")
    page.wait_for_text(".card > .row .progress", "step")
    assert 0 <= page.script("return document.querySelector('progress').value") < 1
    page.click("Cancel")
    wait_for(lambda: page.texts(".badge") == ["cancelled"] * 2)
    assert [job["state"] for job in daemon.get("/jobs")["jobs"]] == ["cancelled"]
    page.click("Delete")
    page.confirm()
    wait_for(lambda: not page.rows("jobs"))
    assert daemon.get("/jobs")["jobs"] == []

    daemon.call("POST", "/qp", TRIANGLE, {"Prefer": "respond-async"})
    page.click("Watch")
    assert json.loads(page.download("Download the result"))["x"] == pytest.approx([2, 0])


def test_models_are_listed_downloaded_and_deleted(page, start):
    daemon = start()
    ids = [daemon.post("/qp", TRIANGLE | {"store": True})["model_id"] for _ in range(26)]
    page.open(daemon, "models")
    wait_for(lambda: len(page.rows("models")) == 25)
    page.click("Older")
    wait_for(lambda: [row[:2] for row in page.rows("models")] == [[ids[0], "qp"]])
    assert json.loads(page.download("Download")) == daemon.get(f"/models/{ids[0]}")
    page.choose("Kind", "svm")
    page.click("Store a small model")
    [[made, *_]] = wait_for(lambda: [row for row in page.rows("models") if row[1] == "svm"])
    for agree, status in ((False, 200), (True, 404)):
        page.click("Delete")
        page.confirm(agree)
        wait_for(lambda: len(page.rows("models")) == (not agree))  # noqa: B023
        assert daemon.call("GET", f"/models/{made}").status == status


def test_reference_has_every_route_and_field(page, daemon):
    schema = daemon.get("/openapi.json")
    page.open(daemon, "api")
    page.find(".routes")
    routes = [path for path, operations in schema["paths"].items() for _ in operations]
    assert page.texts(".routes summary code") == routes
    for _ in range(3):
        page.script("for (const fold of document.querySelectorAll('details')) fold.open = true")
        page.driver.execute_async_script("setTimeout(arguments[0])")
    for name in ("QpRequest", "SvmTrainReply", "QpOptions"):
        wanted = set(schema["components"]["schemas"][name]["properties"])
        wait_for(lambda: wanted <= set(page.texts(".member b")))  # noqa: B023
    assert "undefined" not in page.texts("main")[0]
    page.type("Find a route", "cancel")
    assert page.texts(".routes > :not([hidden]) > summary code") == ["/jobs/{id}/cancel"]
    page.click("Minimise x² − 4x")  # noqa: RUF001
    assert json.loads(page.wait_for_text("pre", '"status"'))["x"] == [2]


def test_key_under_a_prefix_without_its_slash(page, start, tmp_path):
    (tmp_path / "keys").write_text(f"ann:{KEY}\n")
    daemon = start("--api-keys-file", tmp_path / "keys")
    with contextlib.ExitStack() as running:
        gateway = PrefixGateway(tmp_path, daemon)
        running.callback(gateway.stop)
        page.expected_statuses = {401}
        page.open(gateway, "qp", "/tools/solver")
        assert page.driver.current_url.endswith("/tools/solver/#qp")
        page.control("As a job, which outlives this page").click()
        page.click("Two variables")
        page.click("Not now")
        page.wait_for_text("[role=alert]", "key")
        page.click("Solve")
        page.type("Key", "wrong\n")
        page.wait_for_text("dialog[open]", "does not know that key")
        page.type("Key", f"{KEY}\n")
        page.wait_for_text(".badge", "optimal")
        assert any(url.endswith("/events") for url in page.requested())
        assert KEY not in page.driver.page_source + "".join(page.requested())
        assert json.loads(run_in_shell(page.curl(), tmp_path, KEY=KEY))["route"] == "/qp"

        page.driver.refresh()
        page.click("Models")
        page.wait_for_text(".empty:not([hidden])", "No models")
        page.click("Forget key")
        page.find("dialog[open]")


def test_keyboard_alone_solves(page, daemon):
    page.open(daemon)
    while page.press("TAB").tag_name != "textarea":
        assert page.driver.switch_to.active_element.tag_name != "body"
    page.driver.switch_to.active_element.send_keys('{"P": 2, "q": -4}')
    while page.press("TAB").text != "Solve":
        assert page.driver.switch_to.active_element.tag_name != "body"
    page.press("ENTER")
    assert page.rows("Solution") == [["x[0]", "2"]]


@pytest.mark.parametrize("view", ["qp", "svm", "metric", "models", "api"])
def test_view_fits_a_dark_phone_and_names_its_controls(page, daemon, view):
    with page.on_dark_phone():
        page.open(daemon, view)
        page.find(".chip").click()
        page.find(".curl")
        page.settle()
        assert not page.all("[role=alert]")
        assert page.script("return document.documentElement.scrollWidth") <= 360
        shown = (
            "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        )
        for control in page.script(shown, "input, select, textarea, canvas"):
            assert control.accessible_name
