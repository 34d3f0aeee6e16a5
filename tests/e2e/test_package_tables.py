"""Each form of a table that the Python package takes gives the same model."""

import csv
import datetime
import gzip
import io

import convexd
import numpy as np
import pytest
from package_support import url_of

pd = pytest.importorskip("pandas")
pytestmark = [pytest.mark.clients, pytest.mark.filterwarnings("ignore::convexd.ConvexdWarning")]
rng = np.random.default_rng(0)
ROWS = [
    {
        "Plan & région": ["free", "pro", "team", None][k % 4],
        "Revenue": None if k == 5 else round(100 * (k % 2) + 30 * rng.random(), 2),
        "Since": None if k == 6 else datetime.date(2020, 1 + k % 5, 1 + k % 7),
        "Note": "n" + str(k % 3),
        "Outcome": ["stays", "leaves"][k % 2],
    }
    for k in range(24)
]
OUTCOMES = [row["Outcome"] for row in ROWS]


@pytest.fixture
def client(daemon):
    with convexd.Client(url_of(daemon)) as connected:
        yield connected


def csv_bytes():
    text = io.StringIO()
    writer = csv.DictWriter(text, ROWS[0])
    writer.writeheader()
    writer.writerows(ROWS)
    return text.getvalue().encode()


def saved(path, content):
    path.write_bytes(content)
    return path


def frame():
    return pd.DataFrame(ROWS).assign(Since=lambda rows: pd.to_datetime(rows["Since"]))


FORMS = {
    "frame": lambda _: frame(),
    "frame with NA": lambda _: frame().convert_dtypes(),
    "frame with categories": lambda _: frame().astype({"Plan & région": "category"}),
    "records with NaN": lambda _: frame().to_dict("records"),
    "record array": lambda _: frame().to_records(index=False),
    "columns": lambda _: {name: [row[name] for row in ROWS] for name in ROWS[0]},
    "bytes": lambda _: csv_bytes(),
    "path": lambda folder: saved(folder / "a.csv", csv_bytes()),
    "gzip": lambda folder: str(saved(folder / "a.CSV.GZ", gzip.compress(csv_bytes()))),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_forms_agree(client, form, tmp_path):
    fields = {
        "target": "Outcome",
        "ignore": ["Note"],
        "categories": ["Plan & région"],
        "class_weight": {"leaves": 2},
        "tune": {"C": np.array([1, 10.0]), "gamma": [0.25], "folds": 2},
        "scale": True,
        "options": {"tolerance": 1e-7},
    }
    expected, data = client.svm_train(ROWS, **fields), form(tmp_path)
    for trained in (
        client.svm_train(data, **fields),
        client.svm_train.submit(data, **fields).wait(),
    ):
        assert trained["model"]["features"] == expected["model"]["features"]
        assert trained["objective"] == pytest.approx(expected["objective"], rel=1e-12)
    assert list(client.svm_predict(trained, data)["predictions"]) == OUTCOMES


def test_one_row_is_read_by_name(client):
    trained = client.svm_train(frame().drop(columns="Outcome"), frame()["Outcome"], store=False)
    for row in (ROWS[3], frame().iloc[3, ::-1]):
        assert list(client.svm_predict(trained, row)["predictions"]) == ["leaves"]


def test_metric_and_preview(client):
    learned = client.metric_learn(csv_bytes(), target="Outcome", ignore=["Note"], neighbors=2)
    preview = client.table(csv_bytes(), target="Outcome", ignore=["Note"])
    assert preview["features"] == learned["model"]["features"]
    mapped = client.metric_transform(learned, frame(), components=2)["X"]
    assert client.metric_transform(learned, preview["X"], components=2)["X"] == pytest.approx(
        mapped
    )


def test_libsvm(client, tmp_path):
    path = saved(tmp_path / "a.libsvm", b"-1 1:1\n1 2:1\n")
    trained = client.svm_train(path)
    assert list(client.svm_predict(trained, b"0 2:2\n", format="libsvm")["predictions"]) == [1]


def test_what_cannot_be_sent_is_named(client):
    with pytest.raises(ValueError, match="Two columns are named 'Note'"):
        client.svm_train(frame().rename(columns={"Since": "Note"}), target="Outcome")
    with pytest.raises(ValueError, match="target"):
        client.svm_train(csv_bytes(), OUTCOMES)
    with pytest.raises(ValueError, match="stored model's id"):
        client.svm_predict(client.svm_train(ROWS, target="Outcome")["model"], csv_bytes())
