"""The files in deploy/ agree with the daemon as it is built."""

import re
import subprocess

import pytest
import yaml
from client import BINARY, ROOT, environment

DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
REPLICA = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]["replica1"]
DEPLOYMENT = yaml.safe_load((ROOT / "deploy/kubernetes/deployment.yaml").read_text())
POD = DEPLOYMENT["spec"]["template"]["spec"]
[CONTAINER] = POD["containers"]
VARIABLES = {
    "image": dict(re.findall(r"(CONVEXD_\w+)=(\S+)", DOCKERFILE)),
    "compose": {k: v for k, v in REPLICA["environment"].items() if k.startswith("CONVEXD_")},
    "kubernetes": {entry["name"]: entry.get("value", "") for entry in CONTAINER["env"]},
}


def output(*command, **variables):
    return subprocess.check_output(command, text=True, env=environment(**variables))


@pytest.mark.parametrize("source", VARIABLES)
def test_variables_are_settings(source):
    usage = output(BINARY, "--help", **VARIABLES[source])
    assert VARIABLES[source]
    for name in VARIABLES[source]:
        assert f"--{name.removeprefix('CONVEXD_').lower().replace('_', '-')} " in usage


def test_the_drain_ends_before_the_kill():
    graces = {
        "compose": int(REPLICA["stop_grace_period"].removesuffix("s")),
        "kubernetes": POD["terminationGracePeriodSeconds"],
    }
    for source, grace in graces.items():
        assert 0 < sum(int(v) for k, v in VARIABLES[source].items() if "DRAIN" in k) < grace


@pytest.mark.parametrize("direction", ["send", "read"])
def test_the_gateway_outwaits_the_daemon(direction):
    usage, gateway = output(BINARY, "--help"), (ROOT / "deploy/nginx.conf").read_text()
    waits = re.findall(r"--(?:memory-wait|max-time-limit) N .*default: (\d+)", usage)
    days = int(re.search(rf"proxy_{direction}_timeout (\d+)d;", gateway)[1])
    assert 0 < sum(map(int, waits)) < days * 86400


def test_probes_answer(daemon):
    paths = [value["httpGet"]["path"] for key, value in CONTAINER.items() if key.endswith("Probe")]
    for path in (*paths, re.search(r"\$CONVEXD_PORT(/\w+)", DOCKERFILE)[1]):
        assert daemon.get(path) == {"status": "ok"}
