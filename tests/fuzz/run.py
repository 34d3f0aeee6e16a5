"""Runs the libFuzzer targets, one after the other, on a corpus that is kept between runs."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import seeds
from client import ROOT

TARGETS = sorted(file.stem.removeprefix("fuzz_") for file in Path(__file__).parent.glob("fuzz_*.c"))
CORPUS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "convexd-fuzz"
TOKENS = ["null", "true", "false", "Infinity", "NaN", '"inf"', "\\u0000", "\\ud83d", "[[", "]]"]


def words(described):
    """Yields the field names and keywords of an OpenAPI document."""
    if isinstance(described, dict):
        yield from (f'"{name}":' for name in described.get("properties", ()))
        yield from map(json.dumps, described.get("enum", ()))
        described = list(described.values())
    for part in described if isinstance(described, list) else ():
        yield from words(part)


def write_dictionary(file):
    found = {*TOKENS, *words(json.loads((ROOT / "api/openapi.json").read_text()))}
    file.write_text("".join(json.dumps(word) + "\n" for word in sorted(found)))


def fuzz(target, seconds, scratch):
    (scratch / "seeds").mkdir()
    for number, seed in enumerate(getattr(seeds, "seed_" + target)()):
        (scratch / "seeds" / str(number)).write_bytes(seed)
    write_dictionary(scratch / "words")
    corpus = CORPUS / target
    corpus.mkdir(parents=True, exist_ok=True)
    options = ["-dict=words", "-max_len=4096", "-timeout=10", "-close_fd_mask=2"]
    options.append(f"-artifact_prefix={corpus}-")
    length = [f"-max_total_time={seconds}", corpus] if seconds else ["-runs=0", "-verbosity=0"]
    program = ROOT / f"build-fuzz/tests/fuzz/fuzz_{target}"
    return subprocess.run([program, *options, *length, "seeds"], cwd=scratch).returncode


parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
parser.add_argument("--seconds", type=int, default=600, help="for each; 0 only replays the seeds")
parser.add_argument("--target", choices=TARGETS, help="default: all")
arguments = parser.parse_args()
for name in [arguments.target] if arguments.target else TARGETS:
    with tempfile.TemporaryDirectory() as folder:
        if fuzz(name, arguments.seconds, Path(folder)) != 0:
            sys.exit(f"fuzz_{name} found a fault. Its input is in {CORPUS}.")
