"""A file as people save it gives the model of the clean one, or a message with the cure."""

import csv
import gzip
import random

import pytest
from table_client import CSV, column, customers, objects, one_column, refusal, send, to_csv, warned

ROWS = customers()
CLEAN = to_csv(ROWS)
HEADER, BODY = CLEAN.split("\n", 1)


def german(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


def dates(pattern):
    return to_csv(ROWS, {"Since": lambda date: date.strftime(pattern)})


def revenue(spell):
    return to_csv(ROWS, {"Revenue": spell})


def sometimes(spell):
    """Every fourth value, so that the clean spelling stays the commonest."""
    calls = iter(range(len(ROWS)))
    return lambda value: spell(value) if next(calls) % 4 == 3 else value


FORMS = {
    "semicolons and decimal commas": to_csv(ROWS, {"Revenue": german}, delimiter=";"),
    "semicolons and decimal points": to_csv(ROWS, delimiter=";"),
    "tabs": to_csv(ROWS, delimiter="\t"),
    "pipes": to_csv(ROWS, delimiter="|"),
    "declared delimiter": "sep=;\n" + to_csv(ROWS, delimiter=";"),
    "byte order mark": "\ufeff" + to_csv(ROWS, quoting=csv.QUOTE_ALL),
    "CR LF": to_csv(ROWS, lineterminator="\r\n"),
    "CR": to_csv(ROWS, lineterminator="\r"),
    "no last line break": CLEAN.rstrip(),
    "title": "Customers\nExported, with care, on Monday\n\n" + CLEAN,
    "padded title": "Outcome,,,,,,,\nDate,2021-03-04,,,,,,\n,,,,,,,\n" + CLEAN,
    "title over semicolons": "A, b\nC, d\n" + to_csv(ROWS, {"Revenue": german}, delimiter=";"),
    "empty rows": CLEAN.replace("\n1001", "\n\n,,,,,,,\n  \n1001") + "\n\n",
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "trailing delimiters below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("\n10030", f"\n{HEADER}\n10030"),
    "total and note": CLEAN + "Total,,,123.5,9,,,\n\nSource: the ledger\n",
    "stray spaces": CLEAN.replace(",", " , ").replace("Free", "\u00a0Free\u00a0"),
    "letter case": to_csv(ROWS, {"Plan": sometimes(str.upper), "Outcome": sometimes(str.title)}),
    "other Unicode form": to_csv(ROWS, {"Plan": sometimes(lambda v: v.replace("É", "E\u0301"))}),
    "thousands": revenue("{:,.2f}".format),
    "thousands with spaces": revenue(lambda v: f"{v:,.2f}".replace(",", "\u202f")),
    "thousands with apostrophes": revenue(lambda v: f"{v:,.2f}".replace(",", "'")),
    "accounting": revenue(lambda v: f"${v:,.2f}" if v > 0 else f"(${-v:,.2f})"),
    "euros": revenue(lambda v: german(v).replace("-", "\u2212") + " €"),
    "exponents": revenue("{:+.8E}".format),
    "yes and no": to_csv(ROWS, {"Active": lambda v: "Yes" if v else "NO"}),
    "day first": dates("%d/%m/%Y"),
    "month first": dates("%-m/%-d/%y"),
    "dotted dates": dates("%d.%m.%Y"),
    "named months": dates("%d-%b-%y"),
    "long dates": dates("%A, %B %-d, %Y"),
    "times": dates("%Y-%m-%dT01:30:00.000+01:30"),
    "times of day": dates("%m/%d/%Y 12:00 AM"),
}


def essence(reply):
    model = reply["model"]
    return [
        model[key] for key in ("features", "classes", "support", "support_vectors", "dual_coef")
    ]


@pytest.fixture(scope="module")
def clean(daemon):
    return send(daemon, "/svm/train", CLEAN, target="Outcome")


@pytest.mark.parametrize("form", FORMS)
def test_form_gives_the_same_model_and_predictions(daemon, clean, form):
    assert essence(send(daemon, "/svm/train", FORMS[form], target="outcome")) == essence(clean)
    query = {"model_id": clean["model_id"], "decision_values": "true"}
    got, expected = (send(daemon, "/svm/predict", text, **query) for text in (FORMS[form], CLEAN))
    assert got["decision_values"] == expected["decision_values"]


@pytest.mark.parametrize("form", FORMS)
def test_form_is_read_alike_without_a_target(daemon, form):
    shown = send(daemon, "/table", FORMS[form])["X"]
    assert [{name: row[name] for name in ROWS[0]} for row in shown] == objects(ROWS)


def test_objects_give_the_same_model(daemon, clean):
    for rows in (objects(ROWS), [{k: str(v) for k, v in row.items()} for row in ROWS]):
        assert essence(daemon.post("/svm/train", {"X": rows, "target": "Outcome"})) == essence(
            clean
        )


@pytest.mark.parametrize("charset", ["windows-1252", "utf-16", "macintosh"])
def test_other_encodings(daemon, clean, charset):
    body = CLEAN.encode(charset.replace("macintosh", "mac-roman"))
    assert "charset=" in refusal(daemon, "/svm/train", body, status=400, target="Outcome")
    by_query = send(daemon, "/svm/train", body, target="Outcome", charset=charset)
    headers = {"Content-Type": f'Text/CSV; charset="{charset}"', "Content-Encoding": "gzip"}
    by_header = send(daemon, "/svm/train", gzip.compress(body), headers, target="Outcome")
    assert essence(by_query) == essence(by_header) == essence(clean)


def test_wrong_encodings(daemon):
    for charset in ("klingon", "utf-8//IGNORE"):
        assert "not known" in refusal(daemon, "/table", CLEAN, status=415, charset=charset)
    assert "not ascii at line 3" in refusal(
        daemon, "/table", "a\nb\né", status=400, charset="ascii"
    )
    assert "line 2, column 2" in refusal(daemon, "/table", "a\nb\0", status=400)


def test_slips_with_curl_get_their_cure(daemon):
    stripped = CLEAN.replace("\n", "")
    assert "--data-binary" in refusal(daemon, "/svm/train", stripped, CSV, 400, target="Outcome")
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    for headers, query in (({}, {}), (form, {"target": "Outcome"})):
        assert "text/csv" in refusal(daemon, "/svm/train", CLEAN, headers, 400, **query)
    assert "Put it in the body" in refusal(daemon, "/svm/train", {"X": 1}, {}, target="y")
    multipart = {"Content-Type": "multipart/form-data; boundary=x"}
    assert "whole body" in refusal(daemon, "/svm/train", CLEAN, multipart, 415)


def values(daemon, text, **query):
    return [row["v"] for row in send(daemon, "/table", text, **query)["X"]]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234", "5.5"], [1234, 5.5]),
        (["1,234", "5,5"], [1.234, 5.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["12,34,567", "+3", ".5", "5.", "-$2", "$-3"], [1234567, 3, 0.5, 5, -2, -3]),
        (["12.3%", "150 %", "0"], [0.123, 1.5, 0]),
        (["1", "NA", "-", "n/a", "", "#DIV/0!", "2"], [1, None, None, None, None, None, 2]),
        (["NA", "None", "EU", "N/A", "null"], ["NA", "None", "EU", None, None]),
        (["03/04/2021", "13/04/2021"], ["2021-04-03", "2021-04-13"]),
        (["03.04.2021", "05.06.21"], ["2021-04-03", "2021-06-05"]),
        (["2020-02", "March 2021", "1st Sept 1969"], ["2020-02-01", "2021-03-01", "1969-09-01"]),
        (["2020-02-29 1:05:09.25 pm", "1900-03-01"], ["2020-02-29T13:05:09.250Z", "1900-03-01"]),
        (["1.2.10", "1.3.0"], ["1.2.10", "1.3.0"]),
        (["yes", "", "yes"], ["yes", None, "yes"]),
        (['two\nlines, "quoted"', "b"], ['two\nlines, "quoted"', "b"]),
    ],
    ids=str,
)
def test_cells(daemon, cells, expected):
    assert values(daemon, one_column(*cells)) == expected


def test_random_numbers_and_dates_read_back_exactly(daemon):
    rng = random.Random(0)
    numbers = [round(rng.uniform(-1, 1) * 10 ** rng.randrange(12), 2) for _ in range(500)]
    for spell in (repr, german, "{:,.2f}".format):
        assert values(daemon, one_column(*map(spell, numbers))) == numbers
    days = [ROWS[0]["Since"].fromordinal(rng.randrange(400_000, 900_000)) for _ in range(500)]
    spelled = (day.strftime("%m/%d/%Y") for day in days)
    assert values(daemon, one_column(*spelled)) == [day.isoformat() for day in days]


@pytest.mark.parametrize(
    ("text", "cause", "cure", "expected"),
    [
        (one_column("7", "1,234"), '"1,234" in line 3', {"decimal": "point"}, [7, 1234]),
        (one_column("7", "1,234"), "decimals or thousands", {"decimal": "comma"}, [7, 1.234]),
        (one_column("7", "1.234", delimiter=";"), '"1.234"', {"decimal": "comma"}, [7, 1234]),
        (one_column("03/04/2021"), "day or the month", {"date_order": "day_first"}, ["2021-04-03"]),
        (one_column("03/04/2021"), "line 2", {"date_order": "month_first"}, ["2021-03-04"]),
        (one_column(1, 2, "3+"), '"3+" in line 4', {"missing": "3+"}, [1, 2, None]),
        (one_column(1, 2, "3+"), "numbers in 2", {"numbers": "v"}, [1, 2, None]),
        (one_column(1, 2, "3+"), '"v"', {"categories": "v"}, ["1", "2", "3+"]),
        (one_column(*["tbd"] * 2000, *range(11)), '"tbd"', {"missing": "TBD"}, [None] * 1000),
        (
            one_column("2021-01-01", "2021-01-02", "2021-02-30"),
            '"2021-02-30"',
            {"dates": "v"},
            ["2021-01-01", "2021-01-02", None],
        ),
        (one_column("1.5", "2,5"), "fits both", {"categories": "v"}, ["1.5", "2,5"]),
        ("v,2020\n1,2\n", "Line 1 should name", {"header": 1}, [1]),
        ("v\n1,5\n2,5\n", "Line 2", {"header": 1, "delimiter": "semicolon"}, [1.5, 2.5]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_ambiguity_names_its_cause_and_its_parameter(daemon, text, cause, cure, expected):
    message = refusal(daemon, "/table", text)
    assert cause in message
    assert next(iter(cure)) in message
    assert values(daemon, text, **cure) == expected


def test_another_column_settles_a_doubt(daemon):
    assert values(daemon, "u;v\n0,5;1.234\n") == [1234]
    assert values(daemon, "u,v\n12/31/2020,03/04/2021\n") == ["2021-03-04"]


@pytest.mark.parametrize(
    ("text", "query", "status", "message"),
    [
        (one_column("$1", "€2"), {}, 422, "one unit"),
        (one_column("12%", "15"), {}, 422, "Add the % sign"),
        (one_column("1.5", "1.234"), {"decimal": "comma"}, 422, "does not fit decimal=comma"),
        ("a,b\n1,2\n1,2,3\n4,5\n", {}, 422, "Line 3 has 3 cells"),
        ("Room number\n1\n1\n2\n2\nhall\n", {}, 422, '"hall" in line 6'),
        ("a,a\n1,2\n", {}, 422, 'Two columns are named "a"'),
        ('a,b\n1,2\n"3,4\n5,6\n', {}, 400, "line 3: a double quote opens"),
        ('a,b\n1,2\n"3"x,4\n', {}, 400, "line 3: text follows"),
        ("a,b\n", {}, 422, "no rows"),
        ("", {}, 422, "no rows"),
        ("a,b\n1,2\n", {"header": 9}, 422, "has 2 lines"),
        ("a,b\n1,2\n", {"target": "c"}, 422, 'the columns are "a", "b"'),
        ("a,b\n1,2\n", {"ignore": "a,c"}, 422, 'ignore names "c"'),
        ("a,b\n1,2\n", {"ignore": "a", "target": "a"}, 422, "another use"),
        ("a,b\n1,\n", {"target": "b"}, 422, "Every row was left out"),
        ("a,b\n1,2\n", {"X": "1"}, 422, "cannot be in the query"),
    ],
)
def test_faults(daemon, text, query, status, message):
    assert message in refusal(daemon, "/table", text, status=status, **query)


def test_irregular_rows(daemon):
    reply = send(daemon, "/table", 'a,v,c\n1,5" disk,2\n3,x\n"4\n",y,\n7,z,8\n', target="c")
    assert [row["v"] for row in reply["X"]] == ['5" disk', "z"]
    assert [(row["row"], row["line"]) for row in reply["table"]["rows_left_out"]] == [
        (1, 3),
        (2, 4),
    ]
    assert warned(reply, "Line 3 has too few cells")
    assert warned(send(daemon, "/table", "a,b\n1,2\n,\n3,4\n"), "Line 4 follows an empty row")
    assert values(daemon, 'v\n1\n""\n\n2\n') == [1, None, 2]
    assert values(daemon, "a\tv\tc\n\t\t1\n1\t2\t\n") == [None, 2]
    unnamed = send(daemon, "/table", "1,a\n2,b\n", header=0)
    assert unnamed["X"] == [{"column1": 1, "column2": "a"}, {"column1": 2, "column2": "b"}]


def test_a_name_with_a_comma_can_be_listed(daemon):
    reply = send(daemon, "/table", '"Price, net",b,c\n1,2,3\n4,5,6\n', ignore="price, net,c")
    assert reply["features"] == ["b"]
    assert column(reply, "Price, net")["reason"] == "It is listed in ignore."
