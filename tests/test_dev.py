"""On a system without apt, ./dev names the packages that are missing, and only those."""

import shutil
import subprocess
from pathlib import Path

DEV = Path(__file__).resolve().parents[1] / "dev"
TOOLS = ["bash", "dirname", "readlink", "nproc", "cc", "c++", "pkg-config", "cmake"]


def set_up(folder, tools):
    for tool in tools:
        (folder / tool).symlink_to(shutil.which(tool))
    return subprocess.run([DEV, "setup"], env={"PATH": folder}, capture_output=True, text=True)


def test_nothing_is_missing(tmp_path):
    assert set_up(tmp_path, TOOLS).returncode == 0


def test_missing_package_is_named(tmp_path):
    ran = set_up(tmp_path, TOOLS[:-1])
    assert (ran.returncode, ran.stderr.splitlines()[-1]) == (1, "cmake")
