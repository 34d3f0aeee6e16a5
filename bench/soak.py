"""Offers a daemon of its own twice what it can take, and checks its statuses, memory and health."""

import argparse
import asyncio
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from .soak_mix import BUSY, Kind, mix

KEYS = [f"{number}" * 32 for number in range(4)]
CALIBRATION_SECONDS, CALIBRATION_CLIENTS = 10, 4
REPLY_SECONDS, HEALTH_SECONDS = 120, 2
MOST_OPEN = 1700  # beyond this the load is no longer what was asked for, and the soak fails
PIECE = 1 << 18  # bytes written at a time, so that a stalled upload holds no copy of its body
PERIODS = 10
FLAT = 1.1  # the most by which the second half's median memory may exceed the first half's
HEALTH = Kind("health", 0, b"GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n", 200)


@dataclass
class Soak:
    port: int
    pid: int
    open: int = 0
    kinds: list[Kind] = field(default_factory=mix)
    chance: random.Random = field(default_factory=lambda: random.Random(0))
    outcomes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    health_seconds: list[float] = field(default_factory=list)
    resident_mib: list[float] = field(default_factory=list)

    async def exchange(self, kind: Kind) -> str:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        try:
            for part in kind.as_sent_by(self.chance.choice(KEYS)):
                for start in range(0, len(part), PIECE):
                    writer.write(part[start : start + PIECE])
                    if kind.status is not None:
                        await writer.drain()
            if kind.status is None:
                await asyncio.sleep(kind.patience)
                return "left"
            reply = await reader.read()
        finally:
            writer.transport.abort()
        status = reply[9:12].decode() or "closed"
        solved = kind is HEALTH or status != "200" or b'"status":"optimal"' in reply
        return status if solved else "not optimal"

    async def send(self, kind: Kind, seconds: float = REPLY_SECONDS) -> None:
        self.open += 1
        try:
            outcome = await asyncio.wait_for(self.exchange(kind), seconds)
        except OSError as error:  # a time-out is one too
            outcome = type(error).__name__
        self.open -= 1
        self.outcomes[kind.name][outcome] += 1

    def draw(self) -> Kind:
        return self.chance.choices(self.kinds, [kind.weight for kind in self.kinds])[0]

    async def capacity(self) -> float:
        """Requests a second, from a few clients that each wait for their reply."""
        began = time.monotonic()

        async def keep_sending() -> None:
            while time.monotonic() < began + CALIBRATION_SECONDS:
                if (kind := self.draw()).status is None:
                    background.create_task(self.send(kind))
                else:
                    await self.send(kind)

        async with asyncio.TaskGroup() as background:
            await asyncio.gather(*(keep_sending() for _ in range(CALIBRATION_CLIENTS)))
        return sum(map(Counter.total, self.outcomes.values())) / (time.monotonic() - began)

    def memory_mib(self, name: str) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(name + r":\s*(\d+)", status)[0]) / 1024

    async def watch(self, until: float) -> None:
        while (began := time.monotonic()) < until:
            await self.send(HEALTH, HEALTH_SECONDS)
            self.health_seconds.append(time.monotonic() - began)
            self.resident_mib.append(self.memory_mib("VmRSS"))
            await asyncio.sleep(0.1)

    async def overload(self, rate: float, seconds: float) -> None:
        """Requests arrive at random, whether or not earlier ones were answered."""
        due = time.monotonic()
        until = due + seconds
        async with asyncio.TaskGroup() as requests:
            requests.create_task(self.watch(until))
            while (due := due + self.chance.expovariate(rate)) < until:
                await asyncio.sleep(due - time.monotonic())
                if self.open > MOST_OPEN:
                    self.outcomes[self.draw().name]["not sent"] += 1
                else:
                    requests.create_task(self.send(self.draw()))


def report(soak: Soak, memory_mib: int) -> list[str]:
    """Prints the figures, and returns what went wrong."""
    faults = []
    print("| Request | Outcomes |\n|---|---|")
    for kind in (*soak.kinds, HEALTH):
        counts = soak.outcomes[kind.name]
        print(f"| {kind.name} | {', '.join(f'{k}: {n}' for k, n in sorted(counts.items()))} |")
        allowed = {str(kind.status or "left")} | (set() if kind is HEALTH else {str(BUSY)})
        faults += [f"{kind.name} got {outcome}" for outcome in counts.keys() - allowed]
    waits, resident = soak.health_seconds, soak.resident_mib
    print(f"/healthz: median {1e3 * median(waits):.0f} ms, longest {1e3 * max(waits):.0f} ms")
    step, half, peak = len(resident) // PERIODS, len(resident) // 2, soak.memory_mib("VmHWM")
    medians = [round(median(resident[k * step : (k + 1) * step])) for k in range(PERIODS)]
    print(f"Resident MiB: medians {medians} in each tenth, peak {peak:.0f}")
    if peak > memory_mib:
        faults.append("memory passed the limit")
    if median(resident[half:]) > FLAT * median(resident[:half]):
        faults.append("memory grew")
    if not any(counts[str(BUSY)] for counts in soak.outcomes.values()):
        faults.append("the daemon was never overloaded")
    return faults


def await_port(log: Path) -> int:
    for _ in range(600):
        if found := re.search(r"listening on \S+:(\d+) ", log.read_text()):
            return int(found[1])
        time.sleep(0.05)
    sys.exit(log.read_text())


def run(folder: Path, threads: int, memory_mib: int, seconds: int) -> list[str]:
    keys, log = folder / "keys", folder / "log"
    keys.write_text("".join(f"caller{key[0]}:{key}\n" for key in KEYS))
    command = [os.environ.get("CONVEXD_BINARY", "build/convexd"), "--port=0"]
    command += [f"--threads={threads}", f"--memory-limit={memory_mib}M"]
    command += [f"--data-dir={folder}", f"--api-keys-file={keys}"]
    with log.open("w") as sink, subprocess.Popen(command, stderr=sink) as daemon:
        try:
            port = await_port(log)
            capacity = asyncio.run(Soak(port, daemon.pid).capacity())
            print(f"Capacity {capacity:.0f} requests a second; offering twice that for {seconds} s")
            soak = Soak(port, daemon.pid)
            asyncio.run(soak.overload(2 * capacity, seconds))
            faults = report(soak, memory_mib)
        finally:
            daemon.terminate()
    return faults + ([f"the daemon exited with {daemon.returncode}"] if daemon.returncode else [])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python3 -m bench.soak", description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--memory-mib", type=int, default=512, help="its --memory-limit")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        found_faults = run(Path(scratch), **vars(arguments))
    sys.exit("Failed: " + "; ".join(found_faults) if found_faults else 0)
