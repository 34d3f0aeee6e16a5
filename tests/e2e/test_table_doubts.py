"""What a spreadsheet adds to its data, and spellings that could pass for another value."""

import pytest
from table_client import customers, one_column, refusal, send, to_csv, warned

ROWS = [{k: row[k] for k in ("Plan", "Region", "Logins", "Revenue")} for row in customers(30)]
CLEAN = to_csv(ROWS)
LOGINS, REVENUE = (round(sum(row[name] for row in ROWS), 2) for name in ("Logins", "Revenue"))
LINES = CLEAN.splitlines(keepends=True)
REGRESSION = {"target": "Revenue", "type": "regression"}

WITH_SUMS = {
    "no label": CLEAN + f",,{LOGINS},{REVENUE}\n",
    "any language": CLEAN + f"Yhteensä,,{LOGINS},{REVENUE}\n",
    "rounded, beside a count": CLEAN + f"All plans,30,,{REVENUE:.0f}\n",
    "joined words": CLEAN + f"FreePro,EUNA,{LOGINS},{REVENUE}\n",
    "then a note": CLEAN + f",,{LOGINS},{REVENUE}\n* estimated,,,\n\nSource: the ledger\n",
    "then an average": CLEAN + f"Total,,{LOGINS},{REVENUE}\nAverage,,14.5,9000\n",
    "then more in any language": CLEAN + f"Summe,,{LOGINS},{REVENUE}\nMittelwert,,14.5,9000\n",
    "an average first": CLEAN + f"Mean,,14.5,9000\nTOTAL :,,{LOGINS},{REVENUE}\n",
    "subtotals": "".join(
        [*LINES[:9], "Pro Total,,99,88000\n", *LINES[9:], "Subtotal,,9,8\nGrand Total,,108,88008\n"]
    ),
}


@pytest.mark.parametrize("form", WITH_SUMS)
def test_sums_are_no_data(daemon, form):
    got, clean = (send(daemon, "/svm/train", f, **REGRESSION) for f in (WITH_SUMS[form], CLEAN))
    assert got["model"] == clean["model"]
    assert warned(got, "Line", "total")
    predicted = send(daemon, "/svm/predict", WITH_SUMS[form], model_id=got["model_id"])
    assert len(predicted["predictions"]) == len(ROWS)


def test_sums_with_decimal_commas(daemon):
    text = WITH_SUMS["no label"].replace(",", ";").replace(".", ",")
    assert send(daemon, "/table", text)["X"] == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "k,v\n" + "".join(f"x,{2**k}\n" for k in range(30)),
        "k,v\nx,1\nx,1\nx,0\nx,2\n",
        "k,v\n" + "Good,1\nAverage,2\n" * 10,
        "k,v\nGood,1\nAverage,2\n",
        "k,v,w\nTotal,1,2\nShell,3,4\nTotal,5,6\n",
        "k,v,w\nIron,1,2\nCholesterol Total,3,4\nIron,5,6\n",
    ],
    ids=lambda text: text[-20:],
)
def test_data_is_not_taken_for_sums(daemon, text):
    assert send(daemon, "/table", text)["table"]["rows"] == text.count("\n") - 1


def test_a_prediction_gives_the_lines_of_its_rows_if_some_between_have_none(daemon):
    model_id = send(daemon, "/svm/train", CLEAN, **REGRESSION)["model_id"]
    assert "lines" not in send(daemon, "/svm/predict", CLEAN + ",,,\n", model_id=model_id)["table"]
    for place, lines in ((1, [3, 4]), (2, [2, 4])):
        text = "".join([*LINES[:place], ",,,\n", *LINES[place:3]])
        reply = send(daemon, "/svm/predict", text, model_id=model_id)
        assert (len(reply["predictions"]), reply["table"]["lines"]) == (2, lines)
        assert warned(reply, "follows an empty row")


def test_cells_shifted_into_an_empty_last_column_are_noticed(daemon):
    text = "a,b,c\n7,5,1\n1,234,5,\n8,6,\n"
    assert "Line 3 has 4 cells" in refusal(daemon, "/table", text)


def values(daemon, text, **query):
    return [row["v"] for row in send(daemon, "/table", text, **query)["X"]]


def test_a_missing_number_is_missing_in_any_spelling(daemon):
    cells = one_column("1.5", "-999", "-999.0", "(999.00)", "999")
    assert values(daemon, cells, missing="-999") == [1.5, None, None, None, 999]


def test_a_minus_may_follow(daemon):
    assert values(daemon, one_column("1.234,50-", "2,5", "3,00- €")) == [-1234.5, 2.5, -3]


YEAR_FIRST = [f"{21 + day % 2}-03-{day:02}" for day in range(1, 29)]


@pytest.mark.parametrize(
    ("cells", "cause", "cure", "first"),
    [
        (["1.250 €", "980 €"], "decimals or thousands", {"decimal": "comma"}, 1250),
        (["03.04.2021", "12/31/2021"], "dots", {"date_order": "month_first"}, "2021-03-04"),
        (YEAR_FIRST, "the year may come first", {"date_order": "day_first"}, "2001-03-22"),
        (["25/3/55", "25/3/80"], "1955", {"dates": "v"}, "2055-03-25"),
    ],
    ids=["euros", "dots among slashes", "year first", "century"],
)
def test_a_likely_misreading_is_refused(daemon, cells, cause, cure, first):
    message = refusal(daemon, "/table", one_column(*cells))
    assert cause in message
    assert next(iter(cure)) in message
    assert values(daemon, one_column(*cells), **cure)[0] == first


def test_slashes_in_another_column_do_not_settle_dots(daemon):
    assert "dots" in refusal(daemon, "/table", "u,v\n12/31/2020,03.04.2021\n")


def test_codes_with_leading_zeros_are_pointed_out(daemon):
    codes = one_column("90210", "02134", "02134")
    assert warned(send(daemon, "/table", codes), '"02134"', "categories")
    assert not warned(send(daemon, "/table", codes, numbers="v"), "02134")
    assert not warned(send(daemon, "/table", one_column("08", "12", "0.5", "08")), "categories")


def test_quantities_with_units_are_pointed_out(daemon):
    weights = one_column(*[f"{k % 15} kg" for k in range(60)])
    assert warned(send(daemon, "/table", weights), '"v"', "15 categories")
    assert not warned(send(daemon, "/table", weights, categories="v"), '"v"')


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"","v","b"\n"1","E ""U""",TRUE\n"2",NA,NA\n', ['E "U"', None]),
        ('"v";"b"\nNA;1,5e+05\n"EU";2\n', [None, "EU"]),
        ('"v","b"\n"NA",NA\n"EU",2\n', ["NA", "EU"]),
        ('"v","b"\nNA,1\n"Latin America",2\nEU,3\n', ["NA", "Latin America", "EU"]),
        ("k;v\nx;WAHR\nx;FALSCH\nx;#NV\nx;#WERT!\n", [True, False, None, None]),
        (one_column("#¡VALOR!", "#wow!", "#1"), [None, "#wow!", "#1"]),
        ("v,b,c\nEU,1,2\nNA,2,1\n* estimated,,\nSource: the ledger,,\n", ["EU", "NA"]),
    ],
)
def test_what_other_programs_write(daemon, text, expected):
    assert values(daemon, text) == expected


def decision(daemon, model, **row):
    body = {"model_id": model["model_id"], "X": row, "decision_values": True}
    return daemon.post("/svm/predict", body)["decision_values"]


def test_another_field_of_a_form_does_not_make_a_value_absurd(daemon):
    """A browser's number field sends a point, whatever was typed into the text field beside it."""
    model = send(daemon, "/svm/train", "a;b;y\n1,5;2,5;p\n3,5;1,5;q\n", target="y")
    assert decision(daemon, model, a="2,125", b="1.5") == decision(daemon, model, a=2.125, b=1.5)


@pytest.mark.parametrize(("yes", "no"), [("yes", ""), ("Y", "N")])
def test_a_tick_box_fits_categories_that_say_yes_and_no(daemon, yes, no):
    model = send(daemon, "/svm/train", f"a,b,y\n{yes},1,p\n{no},2,q\n{no},1,q\n", target="y")
    for sent, meant in ((True, yes), ("on", yes), (False, no)):
        assert decision(daemon, model, a=sent, b=1) == decision(daemon, model, a=meant, b=1)


@pytest.mark.parametrize(
    ("labels", "exact", "key"),
    [
        (("Lost Cause", "kept"), "Lost Cause", " lost  CAUSE"),
        (("Équipe", "kept"), "Équipe", "e\u0301quipe"),
        (("TRUE", "FALSE"), "true", "TRUE"),
        (("1.50", "2"), "1.5", "1.50"),
        (("v1.a", "v2"), "v1.a", "V1.A"),
    ],
)
def test_class_weight_takes_any_spelling_of_a_tables_label(daemon, labels, exact, key):
    text = to_csv([{"a": k % 5, "y": labels[k % 2]} for k in range(12)])
    plain, expected, got = (
        send(daemon, "/svm/train", text, target="y", **weights)["objective"]
        for weights in ({}, {f"class_weight.{exact}": 3}, {f"class_weight.{key}": 3})
    )
    assert got == expected != plain


def test_class_weight_keeps_labels_apart_that_were_sent_apart(daemon):
    body = {"X": [{"a": k % 3} for k in range(6)], "y": ["b", "B"] * 3}
    lower, upper = (daemon.post("/svm/train", body | {"class_weight": {k: 9}}) for k in "bB")
    assert lower["model"]["dual_coef"] != upper["model"]["dual_coef"]
