"""Finds the shell commands of a page of the manual, and runs them as its reader would."""

import json
import re
import subprocess
from dataclasses import dataclass

from client import PATIENCE, ROOT, Daemon, environment

BLOCK = re.compile(r"^ *```(?:sh|bash|shell|console)\n(.*?)^ *```\n", re.M | re.S)
REPLY_AS_BLOCK = re.compile(r"\n(?:[^#`\n](?:.+\n)+\n|`.+\n\n)?```json\n([^`]*)```")
REPLY_IN_WORDS = re.compile(r'\n[^`\n]*reply has ((?:`"[^`]+`(?: and )?)+)')

# convexd only notes how it was called, so that the test can start it on a free port and stop it.
PRELUDE = """
set -aeo pipefail
. ./variables
curl() { command curl --silent --show-error --fail-with-body --noproxy '*' "$@"; }
convexd() { printf '%s\\n' "${CONVEXD_DATABASE:-}" "$@" > started; }
"""


@dataclass
class Command:
    text: str
    shown: dict  # the part of its reply that the page gives


def is_whole(text):
    parsed = subprocess.run(["bash", "-n"], input=text, text=True, capture_output=True)
    return parsed.returncode == 0 and not text.endswith("\\\n")


def reply_in_comment(text):
    found = re.search(r'  # (".*)$', text)
    return json.loads("{" + found[1].replace(", ...", "") + "}") if found else {}


def reply_below(rest):
    if found := REPLY_IN_WORDS.match(rest):
        return json.loads("{" + ",".join(re.findall("`(.*?)`", found[1])) + "}")
    found = REPLY_AS_BLOCK.match(rest)
    return json.loads(found[1]) if found else {}


def commands_of(page):
    source, commands = (ROOT / page).read_text(), []
    for block in BLOCK.finditer(source):
        text = ""
        for line in block[1].splitlines(keepends=True):
            text += line
            if is_whole(text):
                commands.append(Command(text.strip(), reply_in_comment(text)))
                text = ""
        assert not text, f"{page} has an unfinished command: {text}"
        commands[-1].shown |= reply_below(source[block.end() :])
    return commands


class Terminal:
    """A folder that passes for the checkout, with a daemon that passes for localhost:8080."""

    def __init__(self, folder, stops):
        self.folder, self.stops = folder, stops
        self.daemons, self.variables, self.typed_input = [], {}, ""
        self.replacements = {"0.0.0.0": "127.0.0.1"}
        (folder / "variables").touch()
        (folder / "deploy").mkdir()
        for name in ("api", "api/openapi.json", "node_modules"):
            (folder / name.removeprefix("api/")).symlink_to(ROOT / name)
        (folder / "convexd-data").symlink_to(self.start().data_dir)

    def start(self, *flags, **variables):
        home = self.folder / f"daemon{len(self.daemons)}"
        home.mkdir()
        daemon = Daemon(home, "--threads", "1", *flags, **variables)
        self.stops.callback(daemon.stop)
        self.daemons.append(daemon)
        self.replacements["localhost:8080"] = f"127.0.0.1:{daemon.port}"
        return daemon

    def run(self, text):
        """Returns what it printed."""
        assert not re.search(r"\bcurl\b", text) or "localhost:8080" in text
        for placeholder, value in self.replacements.items():
            text = text.replace(placeholder, value)
        done = subprocess.run(
            ["bash", "-c", f"{PRELUDE}{text}\nwait\nexport -p > variables"],
            cwd=self.folder,
            env=environment(npm_config_offline="true", **self.variables),
            input=self.typed_input,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            start_new_session=True,  # so that a prompt reads the input, and not a terminal
        )
        assert done.returncode == 0, f"{text}\n{done.stdout}{done.stderr}"
        self._start_if_asked()
        if found := re.search(r'"model_id":"(\w+)"', done.stdout):
            self.replacements["<from the reply>"] = found[1]
        if found := re.search(r"^Location: (/jobs/\w+)", done.stdout, re.M):
            self.replacements["/jobs/ID"] = found[1]
        return done.stdout

    def _start_if_asked(self):
        note = self.folder / "started"
        if not note.exists():
            return
        database, *words = note.read_text().splitlines()
        note.unlink()
        flags = [self.folder / word if (self.folder / word).is_file() else word for word in words]
        self.start(*flags, **({"CONVEXD_DATABASE": database} if database else {}))
