"""Real replies of every route, good and bad, are what api/openapi.json says, and hold no more."""

import json
import re

import jsonschema
import pytest
from client import ROOT
from job_client import ASYNC, await_end, endless, events, submit

SCHEMA = json.loads((ROOT / "api/openapi.json").read_text())
OPERATIONS = {
    (method.upper(), path): operation
    for path, methods in SCHEMA["paths"].items()
    for method, operation in methods.items()
}


def closed(schema):
    """The schema lets replies gain fields. Here, each must already be described."""
    if isinstance(schema, list):
        return list(map(closed, schema))
    if not isinstance(schema, dict):
        return schema
    is_object = schema.get("type") == "object" and "properties" in schema
    rule = {"additionalProperties": False} if is_object else {}
    return rule | {key: closed(value) for key, value in schema.items()}


COMPONENTS = closed(SCHEMA["components"])


def validate(value, schema):
    jsonschema.Draft202012Validator(schema | {"components": COMPONENTS}).validate(value)


class Checked:
    """Calls a daemon, and holds each reply's status, media type and body to the schema."""

    def __init__(self, daemon):
        self.daemon = daemon
        self.succeeded = set()

    def __call__(self, method, path, body=None, headers=None, id="", status=200):
        reply = self.daemon.call(method, path.format(id=id), body, headers)
        assert reply.status == status, reply.text
        operation = method, path.partition("?")[0]
        responses = OPERATIONS[operation]["responses"]
        code = str(status) if status < 400 else "4XX" if status < 500 else "default"
        if reply.text:
            offered = {
                media_type.partition(";")[0]: content["schema"]
                for media_type, content in responses[code]["content"].items()
            }
            value = reply.text if reply.json is None else reply.json
            validate(value, offered[reply.headers.get_content_type()])
        else:
            assert "content" not in responses[code]
        if status < 400:
            self.succeeded.add(operation)
        return reply.json


def examples():
    """Those that need no stored model come first."""
    files = (ROOT / "api/examples").rglob("*.reply.json")
    names = [str(file).removesuffix(".reply.json") for file in files]
    texts = {name.partition("api/examples/")[2]: (ROOT / f"{name}.json") for name in sorted(names)}
    texts = {name: file.read_text() for name, file in texts.items() if file.exists()}
    return sorted(texts.items(), key=lambda item: "ID FROM" in item[1])


SPARSE = {"shape": [4, 2], "rows": [0, 1, 2, 3], "cols": [0, 0, 1, 1], "values": [1, 2, 1, 2]}
ROWS = [{"a": 1.5, "b": "x", "c": "2020-01-31", "d": True}, {"a": None, "b": "y", "d": False}]
UNUSUAL = [
    ("/table", {"X": ROWS * 2, "target": "b"}),
    ("/qp", {"q": [1]}),
    ("/qp", {"P": [[1, 2], [2, 1]], "q": [1, 1], "repair": True, "store": True}),
    ("/qp", {"q": [1, 1], "G": [[1, 1]], "h": [None], "lb": 0, "ub": [None, 1], "store": True}),
    ("/qp", {"q": [1, -1], "G": [[1, 2]], "h": 1, "lb": 0, "options": {"time_limit": 1e-9}}),
    ("/cone", {"q": 1, "G": [[0], [1]], "h": [1, 0], "dims": {"q": [2]}, "store": True}),
    ("/cone", {"q": 1, "G": [[0], [1]], "h": [-1, 0], "dims": {"q": [2]}}),
    ("/svm/train", {"X": SPARSE, "y": [True, True, False, False], "tune": {"folds": 2}}),
]


def test_every_route(start):
    call, stored = Checked(start()), {}
    requests = [("/" + name.rpartition("/")[0], name, text) for name, text in examples()]
    for path, name, text in requests + [(path, "", json.dumps(body)) for path, body in UNUSUAL]:
        body = re.sub(r'ID FROM ([^"]+)', lambda found: stored[found[1]], text)
        stored[name] = call("POST", path, body).get("model_id")
        call("POST", path, {"misspelt": 1}, status=422)
        if "202" in OPERATIONS["POST", path]["responses"]:
            job = call("POST", path, body, ASYNC, status=202)["id"]
            call("GET", "/jobs/{id}/events", id=job)
            assert call("GET", "/jobs/{id}", id=job)["result"]
    assert call("GET", "/jobs?limit=1")["next"]
    assert call("GET", "/models?limit=1")["next"]
    for model in call("GET", "/models")["models"]:
        call("GET", "/models/{id}", id=model["id"])
    call("DELETE", "/models/{id}", id=model["id"], status=204)
    call("POST", "/jobs/{id}/cancel", id=job)
    call("DELETE", "/jobs/{id}", id=job, status=204)
    for method, path in OPERATIONS:
        if "{id}" in path:
            call(method, path, id=job, status=404)
        elif method == "GET" and path != "/openapi.json":
            call(method, path)
    assert call.daemon.get("/openapi.json") == SCHEMA
    assert call.succeeded | {("GET", "/openapi.json")} == set(OPERATIONS), "add to api/examples"


CSV = "id;size;plan;label\n1;1,5;a;x\n2;2,5;A;y\n3;;b;x\n4;0,5;b;y\n5;1;b;\n"


@pytest.mark.parametrize(
    ("media_type", "query", "text"),
    [("text/csv", "?target=label", CSV), ("text/x-libsvm", "", "1 1:1\n2 2:1\n1 1:2\n2 2:3\n")],
    ids=["csv", "libsvm"],
)
def test_files(daemon, media_type, query, text):
    call, headers = Checked(daemon), {"Content-Type": media_type}
    call("POST", "/table" + query, text, headers)
    for learn, apply in (("/svm/train", "/svm/predict"), ("/metric/learn", "/metric/transform")):
        model = call("POST", learn + query, text, headers)["model_id"]
        call("POST", f"{apply}?model_id={model}", text, headers)
        call("GET", "/models/{id}", id=model)


def test_unfinished_jobs_and_their_events(start):
    call = Checked(start())
    path = submit(call.daemon, *endless())
    job, kinds = path.removeprefix("/jobs/"), {"state": "JobSummary", "progress": "Progress"}
    for name, data in events(call.daemon, path):
        if name:
            validate(data, {"$ref": "#/components/schemas/" + kinds[name]})
        if name == "progress":
            call("GET", "/jobs/{id}", id=job)
            call("POST", "/jobs/{id}/cancel", id=job)
    assert data["state"] == "cancelled"


def test_failures(start):
    call, body = Checked(start("--model-quota", "1")), {"P": 1, "q": 1, "store": True}
    call("POST", "/qp", body, status=507)
    assert call("POST", "/qp", "{", status=400)["line"] == 1
    job = await_end(call.daemon, submit(call.daemon, "/qp", body))
    assert call("GET", "/jobs/{id}", id=job["id"])["error"]


def test_an_undescribed_field_would_be_noticed():
    with pytest.raises(jsonschema.ValidationError):
        validate({"iteration": 1, "extra": 1}, {"$ref": "#/components/schemas/Progress"})
