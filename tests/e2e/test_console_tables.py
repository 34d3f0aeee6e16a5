"""The console's views that learn from a CSV, in a browser."""

import csv
import io
import json

import numpy as np
import pytest
from client import wait_for
from console_tools import run_in_shell

pytestmark = pytest.mark.browser
pytest_plugins = ["console_fixtures"]

SURFACE = "The decision surface"


def csv_of(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def train(page, name, text, action="Train"):
    page.drop(name, text)
    page.click(action)
    page.settle()
    assert page.texts("[role=alert]") == []


def confusion(page):
    return np.array([row[1:] for row in page.rows("Confusion matrix")], int)


def test_example_shows_the_model_and_predicts(page, start):
    daemon = start()
    page.open(daemon, "svm")
    page.click("Kiln: two classes")
    page.settle()
    [stored] = daemon.get("/models")["models"]  # the held-out one is not kept
    model = daemon.get(f"/models/{stored['id']}")["model"]
    series = page.plot(SURFACE)
    assert len(series["sound"]) + len(series["spoiled"]) == 220
    columns = model["recipe"]["columns"]
    offset, spread = ([column[key] for column in columns] for key in ("offset", "spread"))
    support = (np.array(model["support_vectors"]) * spread + offset).round(6).tolist()
    assert sorted(series["support vector"]) == sorted(support)
    counts = confusion(page)
    assert counts.sum(1).tolist() == [len(series[name]) // 4 for name in ("sound", "spoiled")]
    assert counts.trace() > 0.85 * counts.sum()
    for heat, hours, pot in (("1150", "8.5", "sound"), ("1280", "13.5", "spoiled")):
        page.type("Temperature", heat)
        page.type("Hours", hours + "\n")
        wait_for(lambda: page.facts().get("Prediction") == pot)  # noqa: B023


def test_boundary_and_margins_are_where_the_model_has_them(page, daemon):
    """The classes end at x = 2 and begin at x = 6, so the boundary is x = 4."""
    rows = [(x, y, "left" if x < 4 else "right") for x in (0, 2, 6, 8) for y in (0, 10)]
    page.open(daemon, "svm")
    page.choose("Kernel", "linear")
    page.type("C", "1000")
    page.control("Tune by cross-validation").click()
    train(page, "bands.csv", csv_of([("x", "y", "side"), *rows]))

    def ink(x):
        near = [(x + dx, y) for dx in (-0.02, 0, 0.02) for y in (4.3, 4.4, 4.5)]
        return max(page.colour_at(SURFACE, *point)[3] for point in near)

    assert min(ink(2), ink(4), ink(6)) > 105 > max(ink(1.3), ink(3.3), ink(4.7))
    (red, _, blue, _), (red2, _, blue2, _) = (page.colour_at(SURFACE, x, 5.3) for x in (1.3, 6.7))
    assert (blue > red, blue2 > red2) == (True, False)


def test_confusion_is_not_on_training_rows(page, daemon):
    """A narrow kernel learns random labels by heart."""
    random = np.random.default_rng(0)
    rows = [(*random.normal(size=2).round(4), random.choice(["a", "b"])) for _ in range(400)]
    page.open(daemon, "svm")
    page.control("Tune by cross-validation").click()
    page.type("C", "100")
    page.type("gamma", "1000")
    train(page, "noise.csv", csv_of([("u", "v", "coin"), *rows]))
    assert confusion(page).trace() < 0.7 * confusion(page).sum()


def test_slice_of_many_columns(page, daemon):
    page.open(daemon, "svm")
    page.click("Orchard: three")
    page.settle()
    assert [row[:3] for row in page.rows("Columns")][:3] == [
        ["Crate", "left out", "text"],
        ["Picked", "feature", "date"],
        ["Field", "feature", "category"],
    ]
    assert confusion(page).shape == (3, 3)
    page.wait_for_text("figcaption", "typical values: Picked = 2024-")
    page.choose("Across", "Picked")
    page.choose("Up", "Field")
    page.wait_for_text("figcaption", "typical values: Weight = ")
    page.control("Sugar").click()
    page.click("Train")
    page.settle()
    assert ["Sugar", "left out"] in [row[:2] for row in page.rows("Columns")]


def test_regression_and_outliers(page, daemon):
    page.open(daemon, "svm")
    page.click("Rents: a number")
    page.settle()
    assert float(page.facts()["Held-out R²"]) > 0.9
    page.choose("Predict", "outliers")
    page.click("Train")
    page.settle()
    page.type("Area", "900\n")
    wait_for(lambda: page.facts().get("Prediction") == "outlier")


def test_hostile_names_stay_text(page, daemon, tmp_path):
    names = ["<img src=x onerror=alert(1)>", "__proto__", "a,b", "it's $(touch made) & #1"]
    labels = ["=1+1", "<script>alert(2)</script>"]
    rows = [(k % 2 * 5 + k % 3, k % 7, k % 5, labels[k % 2]) for k in range(40)]
    name, text = "'; touch made; '<b>.csv", csv_of([names, *rows], ";")
    page.open(daemon, "svm")
    page.drop(name, text)
    page.control("a,b").click()
    page.click("Train")
    page.settle()
    roles = ["feature", "feature", "left out", "target"]
    assert [row[:2] for row in page.rows("Columns")] == list(
        map(list, zip(names, roles, strict=True))
    )
    assert set(labels) <= set(page.plot(SURFACE)) & set(page.texts(".confusion th"))
    assert not page.all("main img, main script")

    (tmp_path / name).write_text(text)
    assert json.loads(run_in_shell(page.curl(), tmp_path))["model"]["recipe"]["target"] == names[3]
    page.type(names[0], "0\n")
    wait_for(lambda: page.facts().get("Prediction") == "=1+1")
    assert json.loads(run_in_shell(page.curl(-1), tmp_path))["predictions"] == ["=1+1"]
    assert not (tmp_path / "made").exists()

    page.all("input[type=file]")[-1].send_keys(str(tmp_path / name))
    saved = list(csv.reader(io.StringIO(page.download("Download the predictions"))))
    assert saved[:3] == [[names[3]], ["'=1+1"], [labels[1]]]


def test_predictions_name_their_lines_if_the_file_has_gaps(page, daemon, tmp_path):
    page.open(daemon, "svm")
    page.paste(csv_of([("a", "b", "Kind"), *[(k % 2, k % 3, "pq"[k % 2]) for k in range(16)]]))
    page.click("Train")
    page.settle()
    (tmp_path / "new.csv").write_text("a,b\n1,0\n,\n0,1\n")
    page.all("input[type=file]")[-1].send_keys(str(tmp_path / "new.csv"))
    assert page.rows("Predictions") == [["2", "q"], ["4", "p"]]
    assert page.download("Download the predictions").split() == ['"line","Kind"', '2,"q"', '4,"p"']


def test_ambiguous_file_is_settled_on_the_page(page, daemon):
    page.expected_statuses = {422}
    rows = [(f"0{1 + k % 9}/0{1 + k % 4}/2024", "ab"[k % 2]) for k in range(30)]
    page.open(daemon, "svm")
    page.paste(csv_of([("Day", "Kind"), *rows], "\t"))
    page.wait_for_text("[role=alert]", "date_order")
    page.choose("date_order", "day_first")
    page.click("Train")
    page.settle()
    assert page.rows("Columns")[0] == ["Day", "feature", "date", "day first"]
    assert len(page.plot(SURFACE)["a"]) == 15


def test_large_table_is_sampled_and_says_so(page, daemon):
    points = np.random.default_rng(1).normal(size=(20_000, 2)).round(3)
    rows = [(u + 3 * np.sign(u), v, "ab"[int(u > 0)]) for u, v in points]
    page.open(daemon, "svm")
    page.choose("Kernel", "linear")
    page.control("Tune by cross-validation").click()
    train(page, "large.csv", csv_of([("u", "v", "side"), *rows]))
    assert "It shows 1,500 of 20,000 rows." in page.texts("figcaption")[0]


@pytest.mark.parametrize("as_job", [False, True])
def test_training_is_cancelled(page, start, as_job):
    daemon = start("--threads", "1")
    points = np.random.default_rng(2).normal(size=(20_000, 3)).round(3)
    page.open(daemon, "svm")
    page.drop("noise.csv", csv_of([("u", "v", "coin"), *((u, v, w > 0) for u, v, w in points)]))
    if as_job:
        page.control("As a job, which outlives this page").click()
    page.click("Train")
    if as_job:
        page.find(".busy .progress .note")
    page.click("Cancel")
    page.wait_for_text(".results", "ancelled.")
    assert [job["state"] for job in daemon.get("/jobs")["jobs"]] == ["cancelled"] * as_job
    assert daemon.get("/models")["models"] == []


def nearest_is_own(series):
    points = np.concatenate(list(series.values()))
    groups = np.repeat(range(len(series)), [len(own) for own in series.values()])
    distances = np.linalg.norm(points[:, None] - points, axis=2) + np.diag([np.inf] * len(points))
    return np.mean(groups[distances.argmin(1)] == groups)


def test_metric_separates_the_groups(page, daemon):
    page.open(daemon, "metric")
    page.click("Leaves")
    page.settle()
    assert page.texts(".badge") == ["optimal"]
    before, after = page.plot("The groups before"), page.plot("The groups after")
    assert list(before) == list(after) == ["alder", "birch", "willow"]
    assert nearest_is_own(before) < 0.6 < 0.95 < nearest_is_own(after)
    assert {row[0] for row in page.rows("Weights")[-2:]} == {"Rain", "Altitude"}
