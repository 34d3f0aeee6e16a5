"""Includes run one way, and each library is seen by one layer."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[1] / "src"

# A layer may include itself and the rows below it, but not its neighbours.
LAYERS = [
    {"server"},
    {"server/process", "server/http"},
    {"server/jobs"},
    {"server/endpoints"},
    {"server/tables"},
    {"server/work", "server/codec", "server/store"},
    {"server/base"},
    {"core/library"},
    {"core/qp", "core/svm", "core/metric"},
    {"core/ipm"},
    {"core/kkt"},
    {"core/cone"},
    {"core/linalg"},
    {"core/base"},
]
DEPTH = {layer: depth for depth, row in enumerate(LAYERS) for layer in row}

SOLE_USERS = {
    "microhttpd.h": "server/http",
    "cjson/cJSON.h": "server/codec",
    "csv.h": "server/tables",
    "sqlite3.h": "server/store",
    "libpq-fe.h": "server/store",
}


def includes(pattern):
    """Yields (file, its layer, header)."""
    for file in sorted(SOURCE.rglob("*.[ch]*")):
        layer = "/".join(file.parent.relative_to(SOURCE).parts[:2])
        for header in re.findall(f"^#include {pattern}", file.read_text(), re.MULTILINE):
            yield file.name, layer, header


def test_includes_point_down():
    found = list(includes('"(.*)"'))
    assert found
    for name, layer, header in found:
        target = "/".join(Path(header).parent.parts[:2])
        assert target == layer or DEPTH[target] > DEPTH[layer], f"{layer}/{name} includes {header}"


@pytest.mark.parametrize("library", SOLE_USERS)
def test_library_has_one_user(library):
    assert {layer for _, layer, _ in includes(f"<({library})>")} == {SOLE_USERS[library]}
