"""A job keeps the content type and the query of its file."""

import gzip
from pathlib import Path

from job_client import ASYNC, await_end
from table_client import CSV, LIBSVM, call, customers, send, to_csv
from test_models import run_sql

TEXT = to_csv(customers()).replace("Outcome", "Résultat 100%")
QUERY = {"target": "Résultat 100%", "ignore": "Region,Since", "options.tolerance": 1e-4}


def result(daemon, accepted):
    assert accepted.status == 202, accepted.json
    return await_end(daemon, accepted.headers["Location"])["result"]


def test_a_file_as_a_job_gives_the_same_model(start_on_store):
    daemon = start_on_store()
    packed = {"Content-Type": "text/csv; charset=utf-16", "Content-Encoding": "gzip"}
    for path in ("/svm/train", "/metric/learn"):
        job = call(daemon, path, gzip.compress(TEXT.encode("utf-16")), packed | ASYNC, **QUERY)
        assert result(daemon, job)["model"] == send(daemon, path, TEXT, **QUERY)["model"]
    job = call(daemon, "/svm/train", b"\xe9,y\n1,a\n2,b", CSV | ASYNC, target="y", charset="latin1")
    assert result(daemon, job)["model"]["features"] == ["é"]
    job = call(daemon, "/svm/train", "1 1:1\n2 2:1\n", LIBSVM | ASYNC)
    assert result(daemon, job)["model"]["classes"] == [1, 2]
    assert call(daemon, "/svm/train", TEXT, CSV | ASYNC, target="absent").status == 422


def test_a_key_covers_the_query_and_the_type(daemon):
    keyed = ASYNC | {"Idempotency-Key": "a table"}
    first = call(daemon, "/svm/train", TEXT, CSV | keyed, **QUERY)
    again = call(daemon, "/svm/train", TEXT, CSV | keyed, **dict(reversed(QUERY.items())))
    assert again.json["id"] == first.json["id"]
    for headers, query in ((CSV, QUERY | {"C": 2}), (LIBSVM, QUERY), ({}, {})):
        other = call(daemon, "/svm/train", TEXT, headers | keyed, **query)
        assert (other.status, first.json["id"] in other.json["detail"]) == (422, True)


def test_the_first_store_with_files_still_opens(start, tmp_path):
    run_sql(tmp_path / "data", Path(__file__).with_name("store_version_14.sql").read_text())
    daemon = start()
    ended = [await_end(daemon, "/jobs/" + job["id"]) for job in daemon.get("/jobs")["jobs"]]
    queued, metric, svm = (job["result"] for job in ended)
    assert queued["model"]["features"] == ["Größe"]
    rows = [{"Größe": "1,5", "colour": "RED"}, {"Größe": 9, "colour": "blue"}]
    predicted = daemon.post("/svm/predict", {"model_id": svm["model_id"], "X": rows})
    assert predicted["predictions"] == ["a", "b"]
    mapped = daemon.post("/metric/transform", {"model_id": metric["model_id"], "X": rows})
    assert (
        mapped["X"] == daemon.post("/metric/transform", {"model": metric["model"], "X": rows})["X"]
    )
    text = "Größe;colour;y\n1,5;red;a\n2;red;a\n8;blue;b\n9;red;b\n"
    repeat = call(
        daemon, "/svm/train", text, CSV | ASYNC | {"Idempotency-Key": "first"}, target="y"
    )
    assert repeat.json["id"] == ended[2]["id"]
