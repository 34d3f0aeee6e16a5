"""A PostgreSQL server of the tests' own, on a socket in a scratch folder."""

import contextlib
import itertools
import os
import select
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
from pathlib import Path

from client import PATIENCE

PASSWORD = "open-sesame"
SOCKET = ".s.PGSQL.5432"


class Postgres:
    def __init__(self):
        versions = Path("/usr/lib/postgresql").glob("*/bin/initdb")
        self.programs = max(versions, key=lambda path: float(path.parts[-3])).parent
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self.folder = Path(tempfile.mkdtemp(prefix="convexd-pg-"))
        self.names = (f"test{number}" for number in itertools.count())
        if self.user:
            shutil.chown(self.folder, self.user)
        (self.folder / "password").write_text(PASSWORD)
        access = ["--username=convexd", "--auth=scram-sha-256", "--pwfile=password"]
        self.run("initdb", "-D", "data", "--no-sync", "--no-locale", "-E", "UTF8", *access)
        self.start()

    def run(self, program, *arguments):
        options = {"capture_output": True, "text": True, "timeout": PATIENCE}
        command = [self.programs / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self.user, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self):
        options = f"-c listen_addresses= -k {self.folder}"
        self.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def crash(self):
        self.run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def remove(self):
        self.crash()
        shutil.rmtree(self.folder)

    def url(self, name):
        return f"postgresql://convexd:{PASSWORD}@/{name}?host={self.folder}"

    def sql(self, url, statement):
        return self.run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statement, url).split()

    def create_database(self):
        name = next(self.names)
        self.sql(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)


class Choke(socketserver.ThreadingUnixStreamServer):
    """Relays to the server's socket, and freezes altogether once a connection has moved 1 MiB."""

    daemon_threads = True

    def __init__(self, server_folder):
        self.target = str(server_folder / SOCKET)
        self.folder = tempfile.TemporaryDirectory(prefix="convexd-pg-")
        self.frozen, self.thawed = threading.Event(), threading.Event()
        super().__init__(f"{self.folder.name}/{SOCKET}", None)
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def finish_request(self, request, _):
        with contextlib.suppress(ConnectionError), socket.socket(socket.AF_UNIX) as server:
            server.connect(self.target)
            other, moved = {request: server, server: request}, 0
            while data := (source := select.select(other, [], [])[0][0]).recv(1 << 16):
                if (moved := moved + len(data)) > 1 << 20:
                    self.frozen.set()
                if self.frozen.is_set():
                    self.thawed.wait()
                other[source].sendall(data)

    def thaw(self):
        self.thawed.set()

    def close(self):
        self.thaw()
        self.shutdown()
        self.server_close()
        self.folder.cleanup()
