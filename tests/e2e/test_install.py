"""What `cmake --install` and the Debian package hold runs without the checkout."""

import os
import re
import subprocess

import pytest
from client import BINARY, ROOT, Daemon

pytestmark = pytest.mark.clients

PRINTED = "x = (0.25, 0.75), objective 1.875\nx = (0, 1), objective 1\n"


def run(*command, folder=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", BINARY.parent / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("*.deb"))


@pytest.fixture(scope="module", params=["cmake", "deb"])
def prefix(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    if request.param == "deb":
        run("dpkg-deb", "--extract", request.getfixturevalue("package"), root)
    else:
        run("cmake", "--install", BINARY.parent, "--prefix", root / "usr")
    return root / "usr"


def test_daemon_needs_nothing_of_the_checkout(prefix, tmp_path):
    program = prefix / "bin/convexd"
    assert str(ROOT) not in run("ldd", program)
    daemon = Daemon(tmp_path, program=program)
    try:
        assert daemon.post("/qp", {"P": 1, "q": -2})["x"] == [2]
        assert daemon.call("GET", "/").status == 200
    finally:
        daemon.stop()
    assert "ExecStart=convexd" in (prefix / "lib/systemd/system/convexd.service").read_text()


def test_example_builds_by_the_manual(prefix):
    [described] = prefix.rglob("convexd.pc")
    docs = prefix / "share/doc/convexd"
    [command] = re.findall(r"```sh\n(.*)\n```", (docs / "api/c/README.md").read_text())
    paths = {"PKG_CONFIG_PATH": described.parent, "LD_LIBRARY_PATH": described.parents[1]}
    assert run("sh", "-c", command, folder=docs, **paths) == PRINTED


def test_example_builds_with_cmake(prefix, tmp_path):
    source = prefix / "share/doc/convexd/api/c"
    run("cmake", "-S", source, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "example") == PRINTED


def test_library_exports_its_header_and_no_more(prefix):
    [header] = (prefix / "include").iterdir()
    exported = run("nm", "--dynamic", "--defined-only", "-j", next(prefix.rglob("libconvexd.so")))
    assert set(exported.split()) == set(re.findall(r"(convexd_\w+)\(", header.read_text()))
    run("c++", "-fsyntax-only", "-Wall", "-Werror", "-x", "c++", header)


def test_package_names_its_libraries(package):
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert {"libmicrohttpd12", "libopenblas0-pthread", "libpq5"} <= set(re.split("[ ,]", depends))
