"""A bad request is told where it is wrong and why."""

import math
import random

import pytest
from client import encode, packed
from qp_check import random_request

SPARSE = {"shape": [1, 2], "rows": [0], "cols": [1], "values": [1]}
CSR = {"shape": [2, 2], "format": "csr", "indptr": [0, 1, 2], "indices": [0, 1], "values": [1, 1]}


@pytest.mark.parametrize(
    ("body", "line", "column", "words"),
    [
        (b"", 1, 1, "empty"),
        (b'{"q": [1, 2', 1, 12, "ends too early"),
        (b'{\n "q": [1,]\n}', 2, 10, "comma"),
        (b"{'q': [1]}", 1, 2, "double quotes"),
        (b'{"q": [1]} {}', 1, 12, "follows"),
        (b'{"q": [01]}', 1, 8, "leading zero"),
        (b'{"q": [1] // cost\n}', 1, 11, "comments"),
        (b'{"\xc3\xa9\xff": 1}', 1, 4, "UTF-8"),
        (b'{"q\\u0000x": [1]}', 1, 4, "\\u0000"),
        (b'{"\\ud800": 1}', 1, 3, "surrogate"),
        ('{"q": [1]}'.encode("utf-16"), 1, 1, "UTF-16"),
        (b"[" * 100_000, 1, 33, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_body(daemon, body, line, column, words):
    problem = daemon.refusal("/qp", body, 400)
    assert (problem["line"], problem["column"]) == (line, column)
    assert words in problem["detail"]


@pytest.mark.parametrize(
    ("fields", "pointer", "words"),
    [
        ({"q": None}, "/q", "missing"),
        ({"q": [1, math.nan]}, "/q/1", "NaN"),
        ({"q": [1, math.inf]}, "/q/1", "infinite"),
        ({"q": [1, "2"]}, "/q/1", 'the string "2"'),
        ({"q": [[1, 2], [3, 4]]}, "/q", "vector"),
        ({"q": True}, "/q", "a boolean"),
        ({"G": [[1, 2], [3]], "h": [1, 1]}, "/G/1", "length 1"),
        ({"G": [[1, 2], 3], "h": [1, 1]}, "/G/1", "a row"),
        ({"G": [[1, 2], [None, 4]], "h": [1, 1]}, "/G/1/0", "null"),
        ({"G": [[[1, 2]]], "h": 1}, "/G/0", "brackets"),
        ({"lb": [0, math.inf]}, "/lb/1", "no bound"),
        ({"ub": [-1e20, 0]}, "/ub/0", "no bound"),
        ({"ub": [0, math.nan]}, "/ub/1", "NaN"),
        ({"lb": [0]}, "/lb", "lb"),
        ({"G": SPARSE | {"cols": [2]}}, "/G/cols/0", "count from 0"),
        ({"G": SPARSE | {"rows": [-1]}}, "/G/rows/0", "whole number"),
        ({"G": SPARSE | {"rows": [0.5]}}, "/G/rows/0", "whole number"),
        ({"G": SPARSE | {"rows": [0, 0]}}, "/G/rows", "length 2"),
        ({"G": SPARSE | {"shape": [2]}}, "/G/shape", "[rows, columns]"),
        ({"G": SPARSE | {"rows": [0, 0], "cols": [1, 1], "values": [1e308] * 2}}, "/G", "sum"),
        ({"P": CSR | {"indptr": [0, 3, 2]}}, "/P/indptr/2", "must not fall"),
        ({"P": CSR | {"indptr": [0, 2]}}, "/P/indptr", "need 3"),
        ({"P": CSR | {"indptr": [1, 2, 3]}}, "/P/indptr", "from 0"),
        ({"P": CSR | {"format": "coo"}}, "/P/format", '"csr" or "csc"'),
        ({"q": packed([1, 2]) | {"dtype": "float32"}}, "/q/shape", "16 bytes"),
        ({"q": packed([1, 2]) | {"base64": "not base64!"}}, "/q/base64", "alphabet"),
        ({"q": packed([1, 2]) | {"shape": [2**31 - 1] * 2}}, "/q/shape", "16 bytes"),
        ({"q": packed([1, math.nan])}, "/q/1", "NaN"),
        ({"p": [[1, 0], [0, 1]]}, "/p", "Write it as P"),
        ({"a/b~": 1}, "/a~1b~0", "not a known field"),
        ({"options": {"tol": 1}}, "/options/tol", "tolerance"),
        ({"options": {"time_limit": 0}}, "/options/time_limit", "above 0"),
        ({"options": {"max_iterations": 2.5}}, "/options/max_iterations", "whole number"),
        ({"options": {"max_iterations": 1e10}}, "/options/max_iterations", "at most"),
        ({"store": "yes"}, "/store", "true or false"),
    ],
)
def test_wrong_field(daemon, fields, pointer, words):
    problem = daemon.refusal("/qp", {"q": [1, 1]} | fields)
    assert problem["pointer"] == pointer
    assert words in problem["detail"]


@pytest.mark.parametrize(
    ("body", "pointer"), [('{"q": [1], "q": [2]}', "/q"), ('{"q": [1e999]}', "/q/0"), ("[1]", "")]
)
def test_wrong_document(daemon, body, pointer):
    assert daemon.refusal("/qp", body)["pointer"] == pointer


def test_query_parameters_are_not_ignored(daemon):
    assert daemon.refusal("/qp?store=true", {"q": [0]})["pointer"] == "/store"


def test_huge_shape_in_a_tiny_body(daemon):
    problem = daemon.refusal("/qp", {"q": [1], "P": {"shape": [2_000_000_000] * 2}}, 413)
    assert problem["pointer"] == "/P/shape"


@pytest.mark.parametrize("key", ['<b>"\\\n\x1b', "é€😀", "€" * 400, "%s%n"])
def test_callers_text_comes_back_as_text(daemon, key):
    problem = daemon.refusal("/qp", {key: 1})
    assert problem["detail"].startswith(key[:20])


def test_mutated_bodies_get_an_answer_or_a_refusal(daemon):
    rng = random.Random(0)
    request = random_request(0, 2) | {"P": CSR, "G": SPARSE, "h": packed([1])}
    original = encode(request | {"options": {"max_iterations": 30}})
    statuses = set()
    for _ in range(1000):
        body = bytearray(original)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(body))
            body[at : at + rng.randint(0, 3)] = rng.choices(b'0123456789-e.,:"[]{}\\\xff', k=1)
        statuses.add(daemon.call("POST", "/qp", bytes(body)).status)
    assert statuses == {200, 400, 422}
