"""api/openapi.json and api/examples/ say what the daemon does."""

import json
import re

import jsonschema
import pytest
from client import ROOT

SCHEMA = json.loads((ROOT / "api/openapi.json").read_text())
EXAMPLES = ROOT / "api/examples"
NAMES = sorted(
    str(file.relative_to(EXAMPLES)).removesuffix(".reply.json")
    for file in EXAMPLES.rglob("*.reply.json")
)


def validate(value, described):
    content = next(iter(described["content"].values()))  # JSON comes before any form of file
    schema = content["schema"] | {"components": SCHEMA["components"]}
    jsonschema.Draft202012Validator(schema).validate(value)


def assert_contains(got, expected, rounding=1e-6):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(got[key], value, rounding)
    elif isinstance(expected, list):
        for pair in zip(got, expected, strict=True):
            assert_contains(*pair, rounding)
    else:
        assert got == pytest.approx(expected, abs=rounding)


def replay(daemon, name):
    """Posts an example, holding both directions to the schema."""
    text = (EXAMPLES / f"{name}.json").read_text()
    text = re.sub(r'ID FROM ([^"]+)', lambda found: replay(daemon, found[1])["model_id"], text)
    path = "/" + name.rpartition("/")[0]
    operation = SCHEMA["paths"][path]["post"]
    validate(json.loads(text), operation["requestBody"])
    reply = daemon.post(path, text)
    validate(reply, operation["responses"]["200"])
    return reply


def test_schema_has_not_drifted(daemon):
    assert daemon.get("/openapi.json") == SCHEMA, "run ./dev openapi"


def test_components_are_json_schemas():
    assert SCHEMA["components"]["schemas"]
    for schema in SCHEMA["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)


@pytest.mark.parametrize("name", NAMES)
def test_example(daemon, name):
    expected = json.loads((EXAMPLES / f"{name}.reply.json").read_text())
    assert_contains(replay(daemon, name), expected)


def test_models_and_refusals_follow_the_schema(daemon):
    model_id = replay(daemon, "qp/control_setup")["model_id"]
    for path in ("/models", "/models/{id}"):
        responses = SCHEMA["paths"][path]["get"]["responses"]
        validate(daemon.get(path.format(id=model_id)), responses["200"])
    validate(daemon.refusal("/qp", "{", 400), responses["default"])
