"""What is made of a table's columns and rows, and how its model is applied."""

import copy
import json

import numpy as np
import pytest
from table_client import (
    LIBSVM,
    call,
    column,
    customers,
    objects,
    one_column,
    refusal,
    send,
    to_csv,
    warned,
)
from test_documents import SCHEMA, validate

ROWS = customers()
OBJECTS = objects(ROWS)


def by_hand(rows):
    """The features, by numpy."""
    parts = []
    for name in ("Plan", "Region"):
        cells = np.array([row[name] for row in rows])
        parts += [cells == category for category in sorted(set(cells))]
    for name in ("Revenue", "Logins", "Since"):
        cells = [row[name].toordinal() if name == "Since" else row[name] for row in rows]
        cells = np.array(cells, float)
        cells[np.isnan(cells)] = np.nanmean(cells)
        parts.append((cells - cells.mean()) / cells.std())
    return np.column_stack([*parts, [row["Active"] for row in rows]])


@pytest.fixture(scope="module")
def trained(daemon):
    text = to_csv(ROWS, {"Revenue": "${:,.2f}".format})
    return send(daemon, "/svm/train", text, target="Outcome")


def decide(daemon, trained, X, **fields):
    request = {"model_id": trained["model_id"], "X": X, "decision_values": True}
    return daemon.post("/svm/predict", request | fields)


def test_rows_keep_their_numbers_when_others_are_left_out(daemon):
    rows = copy.deepcopy(ROWS)
    rows[0]["Outcome"] = rows[7]["Outcome"] = ""
    rows[7]["Logins"], rows[9]["Logins"] = "a word in a row that is left out", np.nan
    reply = send(daemon, "/svm/train", "Title\n" + to_csv(rows), target="Outcome")
    kept = [i for i in range(len(rows)) if i not in (0, 7)]
    X = by_hand([rows[i] for i in kept])
    model = reply["model"]
    assert model["support_vectors"] == pytest.approx(X[[kept.index(i) for i in model["support"]]])
    plain = daemon.post("/svm/train", {"X": X, "y": [rows[i]["Outcome"] for i in kept]})
    assert reply["objective"] == pytest.approx(plain["objective"], rel=1e-5)
    assert reply["table"]["rows_left_out"] == [
        {"row": 0, "line": 3, "reason": "It has no target."},
        {"row": 7, "line": 10, "reason": "It has no target."},
    ]
    assert (column(reply, "Logins")["empty"], column(reply, "Outcome")["empty"]) == (1, 2)
    validate(reply, SCHEMA["paths"]["/svm/train"]["post"]["responses"]["200"])


def test_tuning_in_one_call(daemon):
    query = {"target": "Outcome", "tune": "true", "tune.C": "1,10", "class_weight.churned": 2}
    tuning = send(daemon, "/svm/train", to_csv(customers(300)), gamma=0.1, **query)["tuning"]
    assert [(score["C"], score["gamma"]) for score in tuning["scores"]] == [(1, 0.1), (10, 0.1)]
    assert tuning["best"]["score"] > 0.9 > 0.7 > tuning["baseline"]


def test_scale_overrides_either_default(daemon):
    raw = send(daemon, "/svm/train", "a,y\n10,p\n30,q\n", target="y", scale="false")
    assert raw["model"]["support_vectors"] == [[10], [30]]
    X, y = by_hand(ROWS)[:, 6:9], [row["Outcome"] for row in ROWS]
    plain = daemon.post("/metric/learn", {"X": X, "y": y})
    scaled = daemon.post("/metric/learn", {"X": X * [1, 50, 3] + 7, "y": y, "scale": True})
    mapped = daemon.post("/metric/transform", {"model": scaled["model"], "X": X * [1, 50, 3] + 7})
    assert mapped["X"] == pytest.approx(X @ np.transpose(plain["model"]["L"]), abs=1e-3)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["no ", "Yes", "YES", "YES", " No", "no"], ["YES", "no"]),
        (["1", "1.0", "-1", "NA", "+1"], [-1, 1]),
        (["TRUE", "false", "-"], [False, True]),
        (["01", "02"], ["01", "02"]),
        (["NA", "EU", "N/A"], ["EU", "NA"]),
        (["+", "-"], ["+", "-"]),
        (["9007199254740993", "9007199254740992"], ["9007199254740992", "9007199254740993"]),
    ],
    ids=str,
)
def test_labels_in_a_file(daemon, labels, classes):
    text = to_csv([{"x": i / 2, "y": label} for i, label in enumerate(labels)])
    got = send(daemon, "/svm/train", text, target="y")["model"]["classes"]
    assert json.dumps(got) == json.dumps(classes)


@pytest.mark.parametrize("classes", [["1", "2"], [1, 2.5], [False, True], ["false", "true"]])
def test_labels_in_objects_come_back_as_they_were_sent(daemon, classes):
    X = [{"x": i / 2, "y": label} for i, label in enumerate([*classes, None])]
    reply = daemon.post("/svm/train", {"X": X, "target": "y"})
    assert json.dumps(decide(daemon, reply, X[:2])["predictions"]) == json.dumps(classes)


def test_a_class_of_one_row_is_pointed_out(daemon):
    rows = [*ROWS, ROWS[0] | {"Outcome": "stayed."}]
    assert warned(send(daemon, "/table", to_csv(rows), target="Outcome"), '"stayed."', "line 62")


def test_weights_in_a_column_or_a_list(daemon):
    weights = [i % 3 for i in range(len(ROWS))]
    text = to_csv([row | {"w": weight} for row, weight in zip(ROWS, weights, strict=True)])
    named = send(daemon, "/svm/train", text, target="Outcome", sample_weight="w")
    X = [{k: v for k, v in row.items() if k != "Outcome"} for row in OBJECTS]
    request = {"X": X, "y": [row["Outcome"] for row in ROWS], "sample_weight": weights}
    listed = daemon.post("/svm/train", request)
    assert named["model"]["dual_coef"] == listed["model"]["dual_coef"]
    assert all(weights[i] for i in named["model"]["support"])
    assert np.abs(named["model"]["dual_coef"]).max() == 2
    assert column(named, "w")["role"] == "weight"
    negative = "x,w,y\n1,0,a\n2,-1,b\n"
    assert "line 3 is negative" in refusal(daemon, "/table", negative, sample_weight="w")
    assert "3 entries" in daemon.refusal("/svm/train", request | {"y": [1, 2, 1]})["detail"]


@pytest.mark.parametrize("spell", ["${:,.2f}".format, lambda v: f"{v * 100:.0f}%"])
def test_regression_targets_as_they_are_shown(daemon, spell):
    rows = [{"size": i / 2, "price": 100_000 + 5000.0 * i} for i in range(40)]
    query = {"target": "price", "type": "regression"}
    text = to_csv(rows, {"price": spell})
    assert warned(send(daemon, "/svm/train", text, **query), "Set C")
    reply = send(daemon, "/svm/train", text, tune="true", **query)
    assert reply["tuning"]["best"]["score"] > 0.99
    assert decide(daemon, reply, {"size": 10})["predictions"] == pytest.approx([2e5], rel=1e-3)
    assert '"call" in line 42' in refusal(daemon, "/svm/train", text + "1,call\n", **query)
    assert warned(send(daemon, "/svm/train", to_csv(rows), target="price"), "regression")


def test_one_class_needs_no_target(daemon):
    reply = send(daemon, "/svm/train", to_csv(ROWS), type="one_class", target="Outcome")
    assert column(reply, "Outcome")["role"] == "left_out"
    assert decide(daemon, reply, OBJECTS[0] | {"Logins": 900})["predictions"] == [-1]
    assert "target is missing" in refusal(daemon, "/svm/train", to_csv(ROWS))


@pytest.mark.parametrize(
    ("name", "cell", "role"),
    [
        ("userId", lambda i: i * 7919 % 1000, "left_out"),
        ("", lambda i: i, "left_out"),
        ("Ticket", lambda i: 500 - i, "left_out"),
        ("Email", lambda i: f"u{i}@example.com", "left_out"),
        ("Invoice No.", lambda i: f"A{i}" if i % 9 == 0 else i, "left_out"),
        ("Version", lambda _: "v2", "left_out"),
        ("Order", lambda i: i * i, "feature"),
        ("Store ID", lambda i: i % 5, "feature"),
    ],
)
def test_an_identifier_is_never_a_feature_unnoticed(daemon, name, cell, role):
    text = to_csv([{name: cell(i), "x": i % 7, "y": i % 2} for i in range(40)])
    reply = send(daemon, "/table", text, target="y")
    assert reply["table"]["columns"][0]["role"] == role
    assert warned(reply, f'"{name or "column1"}"')
    kept = send(daemon, "/table", text, target="y", categories=name or "column1")
    assert (kept["table"]["columns"][0]["role"], kept["warnings"]) == ("feature", [])


def test_a_lone_counter_and_whole_amounts_are_features(daemon):
    years = to_csv([{"year": 1990 + i, "y": i > 9} for i in range(30)])
    assert send(daemon, "/table", years, target="y")["features"] == ["year"]
    paid = send(daemon, "/table", to_csv([{"paid": i * 7919 % 1000} for i in range(40)]))
    assert (paid["features"], paid["warnings"]) == (["paid"], [])


def test_many_categories_are_sparse_or_left_out(daemon):
    rows = [{"city": f"c{i % 200}", "x": i % 7, "y": i % 200 < 100} for i in range(600)]
    reply = send(daemon, "/svm/train", to_csv(rows), target="y", kernel="linear")
    assert reply["model"]["support_vectors"]["format"] == "csr"
    assert decide(daemon, reply, rows)["predictions"] == [row["y"] for row in rows]
    text = one_column(*(f"c{i % 10_001}" for i in range(30_000)))
    assert "10000" in column(send(daemon, "/table", text, limit=0), "v")["reason"]
    assert "10000" in refusal(daemon, "/table", text, categories="v")


def test_limits(daemon):
    def wide(count):
        return to_csv([{f"c{k}": k + i for k in range(count)} for i in range(2)])

    assert len(send(daemon, "/table", wide(20_000), limit=0)["features"]) == 20_000
    assert "20000 columns" in refusal(daemon, "/table", wide(20_001), status=413)
    assert len(send(daemon, "/table", one_column("," * 131_072))["X"][0]["v"]) == 131_072
    assert "131072" in refusal(daemon, "/table", one_column("a", "x" * 140_000), status=400)
    assert "131072" in daemon.refusal("/table", {"X": {"a": "x" * 131_073}})["detail"]
    assert "1000 bytes" in refusal(daemon, "/table", "x" * 1001 + "\n1\n", status=413)
    scattered = [{f"k{i}": 1} for i in range(10_000)]
    assert "sparse matrix" in daemon.refusal("/table", {"X": scattered}, 413)["detail"]
    many = {f"class_weight.{k}": 1 for k in range(65)}
    assert "64 parameters" in refusal(daemon, "/svm/train", "", **many)


def test_a_million_rows_fit_in_a_budget_that_a_tenth_of_them_sets(start):
    def text(rows):
        return "a,b,y\n" + "".join(f"{i}.5,k{i % 3},c{i % 2}\n" for i in range(100)) * (rows // 100)

    small = start("--memory-limit", "12M")
    assert send(small, "/table", text(100_000), target="y")["table"]["rows"] == 100_000
    assert call(small, "/table", text(300_000), target="y").status == 413
    small.stop()
    large = start("--memory-limit", "120M")
    assert send(large, "/table", text(1_000_000), target="y")["table"]["rows"] == 1_000_000


def test_prediction_takes_a_form(daemon, trained):
    row = OBJECTS[0] | {"Plan": "Pro", "Revenue": 12345, "Active": True}
    expected = decide(daemon, trained, [row])
    assert expected["warnings"] == []
    form = {name.lower(): f" {row[name]} " for name in reversed(row)}
    form |= {"plan": "PRO", "revenue": "$12,345", "active": "on", "extra": {"a": [1]}}
    assert decide(daemon, trained, form)["decision_values"] == expected["decision_values"]
    posted = {"model": trained["model"], "X": form, "decision_values": True}
    assert daemon.post("/svm/predict", posted)["decision_values"] == expected["decision_values"]
    assert daemon.get("/models/" + trained["model_id"])["model"] == trained["model"]


def test_empty_cells_and_unseen_categories_are_filled_and_told(daemon, trained):
    mean = np.mean([row["Logins"] for row in ROWS])
    full = OBJECTS[0] | {"Logins": mean, "Plan": None}
    misspelt = {key.replace("Logins", "Logns"): value for key, value in full.items()}
    X = [full, full | {"Logins": ""}, full | {"Plan": "Gold"}, misspelt, {}]
    reply = decide(daemon, trained, X)
    assert reply["decision_values"][:4] == pytest.approx([reply["decision_values"][0]] * 4)
    assert len(reply["predictions"]) == 5
    assert warned(reply, '"Logins" is empty in 3 of 5')
    assert warned(reply, '"Gold" in row 2')
    assert warned(reply, '"Logns"')
    absent = daemon.refusal("/svm/predict", {"model_id": trained["model_id"], "X": misspelt})
    assert all(name in absent["detail"] for name in ('"Logins"', '"Logns"'))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Logins": "many"}, "takes a number"),
        ({"Logins": "12,000"}, "Set decimal"),
        ({"Logins": "12%"}, "plain numbers"),
        ({"Revenue": "12 €"}, "trained on $"),
        ({"Since": "03/04/2021"}, "Set date_order"),
        ({"Active": "maybe"}, "takes a boolean"),
        ({"Plan": ["Pro"]}, "one category"),
    ],
    ids=str,
)
def test_a_doubtful_cell_is_refused_in_prediction(daemon, trained, change, message):
    request = {"model_id": trained["model_id"], "X": OBJECTS[0] | change}
    assert message in daemon.refusal("/svm/predict", request)["detail"]


def test_prediction_in_another_locale(daemon):
    english = send(daemon, "/svm/train", "v,u,y\n0.5,1,a\n3000,2,b\n", target="y")["model_id"]
    german = send(daemon, "/svm/train", "v;u;y\n0,5;1;a\n3.000;2;b\n", target="y")["model_id"]

    def predict(model_id, text, **query):
        return send(daemon, "/svm/predict", text, model_id=model_id, **query)["predictions"]

    assert predict(german, "u;v\n1,5;2.900\n") == predict(german, "u;v\n2;2.900\n") == ["b"]
    assert predict(german, "u,v\n1.5,2.900\n") == predict(english, "u;v\n1,5;2,900\n") == ["a"]
    assert "decimal" in refusal(daemon, "/svm/predict", "u;v\n2;2,900\n", model_id=english)
    assert "decimal" in refusal(daemon, "/svm/predict", "u,v\n2,2.900\n", model_id=german)
    assert predict(english, "u;v\n1;2,900\n", decimal="comma") == ["a"]


def test_the_recipe_remembers_how_cells_were_read(daemon):
    text = "d,p,n,y\n31/01/2021,10%,-999,a\n01/12/2021,90%,5,b\n01/06/2021,soon,7,b\n"
    reply = send(daemon, "/svm/train", text, target="y", missing="-999", numbers="p")
    clean = {"d": "2021-04-03", "p": None, "n": None}
    got = decide(daemon, reply, [{"d": "03/04/2021", "p": "later", "n": -999}])
    assert got["decision_values"] == decide(daemon, reply, clean)["decision_values"]
    assert warned(got, "day first")
    bare = daemon.refusal("/svm/predict", {"model": reply["model"], "X": [clean | {"p": "45"}]})
    assert (bare["pointer"], "% sign" in bare["detail"]) == ("/X/0/p", True)


def test_names_that_differ_only_in_case(daemon):
    reply = send(daemon, "/svm/train", "t,T,y\n1,5,a\n2,3,b\n", target="y")
    assert decide(daemon, reply, {"T": 3, "t": 2})["predictions"] == ["b"]
    assert (
        '"T"' in daemon.refusal("/svm/predict", {"model": reply["model"], "X": {"t": 1}})["detail"]
    )
    assert daemon.post("/table", {"X": [{"Age": 1}, {"age ": 2}]})["X"] == [{"Age": 1}, {"Age": 2}]
    assert "twice" in daemon.refusal("/table", '{"X": [{"a": 1, "a": 2}]}')["detail"]


def test_matrices_and_tables_across_models(daemon, trained):
    text = "a,b,y\n100,1,p\n300,2,q\n"
    named = send(daemon, "/svm/train", text, target="y")
    by_name = decide(daemon, named, {"b": 2, "a": 250})["decision_values"]
    assert decide(daemon, named, [250, 2])["decision_values"] == by_name
    request = {"model_id": trained["model_id"], "X": by_hand(ROWS)}
    assert "with categories" in daemon.refusal("/svm/predict", request)["detail"]
    plain = daemon.post("/svm/train", {"X": [[100, 1], [300, 2]], "y": ["p", "q"]})["model_id"]
    assert send(daemon, "/svm/predict", "u,v\n300,2\n", model_id=plain)["predictions"] == ["q"]
    assert "decimal" in refusal(daemon, "/svm/predict", 'u,v\n"1,234",2\n', model_id=plain)
    assert "cannot fill" in refusal(daemon, "/svm/predict", "u,v\n300,\n", model_id=plain)
    assert (
        "no names" in daemon.refusal("/svm/predict", {"model_id": plain, "X": {"u": 1}})["detail"]
    )
    assert daemon.refusal("/svm/train", {"X": [[1], [2]], "target": "y"})["pointer"] == "/target"


@pytest.mark.parametrize(
    ("place", "change"),
    [
        (0, {"categories": ["Free", "free", "Pro"]}),
        (0, {"categories": ["Pro", "Free", "Équipe"]}),
        (0, {"categories": ["Free"]}),
        (0, {"offset": 1, "spread": 1}),
        (1, {"name": "Plan"}),
        (2, {"type": "text"}),
        (2, {"categories": ["a"]}),
        (2, {"fill": None}),
        (2, {"spread": 0}),
        (2, {"spread": None}),
        (2, {"min": 1e9}),
        (2, {"colour": "red"}),
    ],
    ids=str,
)
def test_a_posted_recipe_is_checked(daemon, trained, place, change):
    model = copy.deepcopy(trained["model"])
    model["recipe"]["columns"][place] |= change
    problem = daemon.refusal("/svm/predict", {"model": model, "X": OBJECTS[0]})
    assert problem["pointer"].startswith(("/model/recipe", "/model/features"))


def test_extreme_values(daemon):
    reply = send(daemon, "/svm/train", "a,b,y\n1e308,1e-300,p\n-1e307,3e-300,q\n", target="y")
    assert reply["model"]["support_vectors"] == pytest.approx(np.array([[1, -1], [-1, 1]]))
    request = {"model": reply["model"], "X": {"a": 0, "b": 1e300}}
    assert "overflows" in daemon.refusal("/svm/predict", request)["detail"]


def test_metric_acts_on_the_prepared_columns(daemon):
    reply = send(daemon, "/metric/learn", to_csv(ROWS), target="Outcome", neighbors=3)
    assert reply["status"] == "optimal"
    assert reply["model"]["features"][:4] == ["Plan=Free", "Plan=Pro", "Plan=Équipe", "Region=APAC"]
    expected = by_hand(ROWS) @ np.transpose(reply["model"]["L"])
    stored = send(daemon, "/metric/transform", to_csv(ROWS), model_id=reply["model_id"])
    posted = daemon.post("/metric/transform", {"model": reply["model"], "X": OBJECTS})
    assert stored["X"] == posted["X"] == pytest.approx(expected, abs=1e-9)


def test_the_preview_is_what_training_sees(daemon):
    rows = [row | {"Note": f"n{i}"} for i, row in enumerate(ROWS)]
    rows[1]["Outcome"] = ""
    text = to_csv(rows, {"Revenue": "{:,.2f}".format})
    shown, reply = (send(daemon, path, text, target="Outcome") for path in ("/table", "/svm/train"))
    assert (shown["table"], shown["recipe"]) == (reply["table"], reply["model"]["recipe"])
    validate(shown, SCHEMA["paths"]["/table"]["post"]["responses"]["200"])
    whole = send(daemon, "/svm/predict", text, model_id=reply["model_id"], decision_values=1)
    picked = [whole["decision_values"][i] for i in shown["rows"]]
    assert decide(daemon, reply, shown["X"])["decision_values"] == pytest.approx(picked)
    some = send(daemon, "/table", text, target="Outcome", limit=3, sample="true")
    assert some["rows"] == [0, 20, 40]
    assert [row["Note"] for row in some["X"]] == ["n0", "n20", "n40"]


SPARSE = "+1 1:0.5 3:2 # a note\r\n\n-1 qid:4 2:.25\t3:-1e0\n1 1:1\n-1\n"
DENSE = [[0.5, 0, 2], [0, 0.25, -1], [1, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("first", [0, 1])
def test_libsvm_is_a_matrix_with_labels(daemon, first):
    def shifted(text):
        return text if first else text.replace("1:", "0:").replace("2:", "1:").replace("3:", "2:")

    reply = send(daemon, "/svm/train", shifted(SPARSE), LIBSVM, C=10)
    plain = daemon.post("/svm/train", {"X": DENSE, "y": [1, -1, 1, -1], "C": 10})
    assert reply["objective"] == pytest.approx(plain["objective"])
    query = {"model_id": reply["model_id"], "decision_values": "true"}
    expected = decide(daemon, plain, [[0, 3, 0]])["decision_values"]
    for text, dropped in (("2:3\n", False), ("0 2:3 9:1\n", True)):
        got = send(daemon, "/svm/predict", shifted(text), LIBSVM, **query)
        assert got["decision_values"] == pytest.approx(expected, abs=1e-3)
        assert warned(got, "passed over") == dropped
    shown = send(daemon, "/table", shifted(SPARSE), LIBSVM, limit=2)
    assert (shown["X"]["indices"], shown["y"]) == ([0, 2, 1, 2], [1, -1])
    metric = send(daemon, "/metric/learn", shifted(SPARSE), LIBSVM)
    mapped = send(daemon, "/metric/transform", shifted(SPARSE), LIBSVM, model_id=metric["model_id"])
    assert mapped["X"] == pytest.approx(DENSE @ np.transpose(metric["model"]["L"]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 1:1\nx 1:2\n", 'line 2, column 1: "x" should be a label'),
        ("1 2:1 2:3\n", "does not rise"),
        ("1 1:nan\n", "finite"),
        ("1 1:1,5\n", "as in 3:0.5"),
        ("1 99999999999:1\n", "past the limit"),
        ("1 0:1\n", "zero_based=true"),
        ("1 1:1\n1:2\n", "give all a label"),
        ("1 1:0.5-1 1:2", "--data-binary"),
    ],
)
def test_libsvm_faults(daemon, text, message):
    assert message in refusal(daemon, "/svm/train", text, LIBSVM, 400, zero_based="false")
