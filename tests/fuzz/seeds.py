"""First inputs for the targets: the function seed_NAME yields those of fuzz_NAME.c."""

import gzip
import json
import tempfile
from pathlib import Path

import numpy as np
from client import ROOT, Daemon, encode, packed

EXAMPLES = ROOT / "api/examples"
ROWS = [[0, 1], [1, 0], [2, 2], [3, 1], [4, 5], [5, 3]]
SPARSE = {"shape": [6, 2], "rows": [0, 1, 2, 3, 4, 5], "cols": [0, 1] * 3, "values": [1, 2, 3] * 2}
LABELLED = {"X": ROWS, "y": ["a", "a", "b", "b", "c", "c"]}
NUMERIC = {"X": ROWS, "y": [1, 1, 1, 2, 2, 2]}
OBJECTS = [
    {"id": 1, "plan": "Free", "paid": "$1,200.50", "since": "13/01/2021", "new": True, "y": "a"},
    {"id": 2, "plan": "pro ", "paid": 7, "since": "02/03/2021 10:30", "new": "no", "y": "A"},
    {"id": 3, "plan": "Pro", "paid": None, "since": "4 Mar 2021", "new": False, "y": "b"},
    {"id": 4, "Plan": "T\u00e9am", "paid": "(3)", "since": "2021-05-06T07:08Z", "y": "b", "z": [1]},
]
TABLE = {"X": OBJECTS, "target": "y"}
VARIANTS = [
    ("/svm/train", TABLE | {"missing": ["x"], "numbers": "paid", "sample_weight": [1, 2, 0, 1]}),
    ("/metric/learn", TABLE | {"ignore": ["z"], "decimal": "point", "date_order": "day_first"}),
    ("/metric/learn", NUMERIC | {"scale": True}),
    ("/svm/train", LABELLED | {"X": SPARSE, "kernel": "poly", "degree": 2, "coef0": 1}),
    ("/svm/train", LABELLED | {"X": SPARSE, "kernel": "linear", "class_weight": {"a": 2}}),
    ("/svm/train", LABELLED | {"X": np.eye(6), "kernel": "precomputed", "probability": True}),
    ("/svm/train", NUMERIC | {"kernel": "sigmoid", "gamma": 0.1, "sample_weight": [1, 2] * 3}),
    ("/svm/train", NUMERIC | {"nu": 0.3, "solver": "decomposition", "scale": True}),
    ("/svm/train", NUMERIC | {"nu": 0.3, "type": "regression", "solver": "interior_point"}),
    ("/svm/train", NUMERIC | {"C": 2, "tune": {"gamma": [1, 2], "folds": 2}, "seed": 1}),
    ("/metric/learn", LABELLED | {"neighbors": 1, "push": 2, "options": {"tolerance": 1e-3}}),
    ("/metric/learn", NUMERIC | {"X": SPARSE}),
    ("/qp", {"P": SPARSE | {"shape": [6, 6]}, "triangle": "lower", "q": [1] * 6, "lb": 0}),
    ("/cone", {"q": [1, 1], "G": SPARSE, "h": [1, 9, 0, 1, 2, 0], "dims": {"l": 1, "q": [3, 2]}}),
    ("/cone", {"q": [1], "G": [1, 0, 0, 0, -1], "h": [-1, 1, 2, 2, 0], "dims": {"l": 1, "s": [2]}}),
]


def requests():
    """Yields (path, body) for the small examples and cases that need no stored model."""
    yield from VARIANTS
    for file in sorted(EXAMPLES.rglob("*.json")):
        if not file.name.endswith(".reply.json") and "ID FROM" not in file.read_text():
            yield f"/{file.parent.relative_to(EXAMPLES)}", json.loads(file.read_text())
    for file in sorted((ROOT / "tests/e2e/cases").glob("*.json")):
        case = json.loads(file.read_text())
        if len(encode(case["request"])) < 2000:
            yield case["path"], case["request"]


def seed_json():
    for _, body in requests():
        yield encode(body)
    for dtype in ("float64", "float32", "int32", "int64"):
        yield from (encode(packed(array, dtype)) for array in (ROWS, ROWS[0]))
    for layout in ("csr", "csc"):
        parts = {"indptr": [0, 1, 3], "indices": packed([0, 1, 0], "int32"), "values": [4, 2, 1]}
        yield encode({"shape": [2, 2], "format": layout} | parts)
    yield from map(encode, (ROWS, SPARSE, [True, False], ["\u00e9\n", "\U0001f600", "x" * 300]))
    yield b'[null, -Infinity, "-inf", -1e20, 1.5E-3]'


def seed_solve():
    for path, body in requests():
        yield f"{path}\n".encode() + encode(body)


def seed_model():
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(Path(folder))
        try:
            replies = [daemon.call("POST", path, body).json for path, body in requests()]
        finally:
            daemon.stop()
    for model in (reply["model"] for reply in replies if "model" in reply):
        width = model.get("n_features") or len(model["A"])
        extra = {"decision_values": True} if model["kind"] == "svm" else {"components": 1}
        sparse = {"shape": [2, width], "rows": [0, 1], "cols": [0, 0], "values": [1, 2]}
        yield encode({"model": model, "X": [[1] * width]})
        yield encode({"model": model, "X": sparse} | extra)
        if "recipe" in model:
            yield encode({"model": model, "X": OBJECTS, "missing": "x"})
            yield encode({"model": model, "X": OBJECTS[0]} | extra)
    yield encode(TABLE | {"limit": 2, "sample": True})


CSV = """\ufeffReport,,,,,

No.,Plan,Paid,Since,Share,y
1,Free,"$1,200.50",13/01/2021,12%,1
2," p""ro",7e1,02/03/2021 10:30 PM,-,2
3,"Pro
plus",N/A,"March 4, 2021",0.5,1
4,T\u00e9am,(3),2021-05-06T07:08:09.5+01:00,3 %,2
5,5" disk,1'000
,,,,,
Total,,9,,,
"""
TRAININGS = [
    "/table?limit=3&sample=1",
    "/svm/train?tune.C=1,2&tune.folds=2",
    "/metric/learn?push=2",
]


def seed_csv():
    for start in TRAININGS:
        yield f"{start}&target=y\n{CSV}".encode()
        yield f"{start}&target=y&decimal=comma\nsep=;\r\na;y\r\n1.234;true\r\n2,5;false".encode()
        yield f"{start}&header=0&target=column2&delimiter=tab\n1\ta\r2\tb\r3\ta\r".encode()
        yield f"{start}&target=y&charset=utf-16\n".encode() + "x|y\n1|a\n2|b\n".encode("utf-16")
    options = "type=regression&sample_weight=No.&dates=Since&categories=Plan&missing=x,7e1&ignore=y"
    yield f"/svm/train?target=Paid&header=3&{options}\n{CSV}".encode()


def seed_libsvm():
    for start in TRAININGS:
        yield f"{start}\n+1 1:0.5 3:-2e1 # a\r\n\n-1 qid:3 2:.5\n1 1:1\n-1\n".encode()
        yield f"{start}&zero_based=true&scale=true\n1 0:1 7:2\n2 1:1\n1 0:2\n2 7:1".encode()
    yield b"/svm/train?type=one_class\n1:1 2:2\n1:2\n"


FLAGS = "--cors-origin https://app.example:8443,http://[::1] --allowed-host=solver.example"
KEYS = "# staff\nann: 0123456789abcdef\nbob:fedcba9876543210"
HEADERS = [
    "Host: solver.example:443\r\nOrigin: https://solver.example\r\nX-Request-Id: a-1",
    "Host: [::1]:80\r\nOrigin: https://app.example:8443\r\nExpect: 100-continue",
    "Host: localhost\r\nOrigin: http://a.example\r\nX-Forwarded-Host: a.example, b.example",
    "Origin: null\r\nSec-Fetch-Site: same-origin\r\nContent-Type: text/csv",
    "Prefer: wait=1; x, respond-async\r\nIdempotency-Key: monday\r\nX-Forwarded-Prefix: /api/",
    "Access-Control-Request-Method: POST\r\nAccess-Control-Request-Headers: prefer, x-a",
]
LINES = [
    "OPTIONS /qp",
    "HEAD /readyz",
    "GET /metrics",
    f"GET /models?kind=svm&limit=10&after=1700000000-{'a' * 32}",
    "GET /jobs?state=queued&limit=1e0&x=%00",
    f"GET /jobs/{'a' * 32}/events",
    "POST /jobs/%61/cancel",
    "DELETE /models/1",
]


def connection(line, headers, body=b"", flags=FLAGS):
    if "chunked" not in headers:
        headers += f"\r\nContent-Length: {len(body)}"
    head = f"{line} HTTP/1.1\r\nAuthorization: Bearer 0123456789abcdef\r\n{headers}"
    return f"{flags}\n{KEYS}\n\n{head}\r\n\r\n".encode() + body


def seed_http():
    body = b'{"P": 1, "q": -2, "store": true}'
    for headers in HEADERS:
        yield connection("POST /qp", headers, body)
        yield from (connection(line, headers) for line in LINES)
    yield connection(
        "POST /qp", "Content-Encoding: gzip", gzip.compress(body) + gzip.compress(b" ")
    )
    yield connection("POST /qp", "Transfer-Encoding: chunked", b"2\r\n{}\r\n0\r\n\r\n")
    yield connection("GET /healthz", "Host: a", flags="--no-auth=1 --port 80 --max-body=1g")
    yield connection("GET /healthz", "Origin: null", flags="--cors-origin * --allowed-host *")
