"""nginx on loopback with deploy/nginx.conf, in which only the addresses and /tmp are replaced."""

import socket
import subprocess

from client import ROOT, Daemon, wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Gateway(Daemon):
    """It is called and stopped like a daemon."""

    def __init__(self, folder, replicas):
        self.port, self.headers, self.log = free_port(), {}, folder / "nginx.log"
        changes = {"/tmp/": f"{folder}/", "listen 8080": f"listen 127.0.0.1:{self.port}"}
        for number, replica in enumerate(replicas, 1):
            changes[f"replica{number}:8080"] = f"127.0.0.1:{replica.port}"
        text = (ROOT / "deploy/nginx.conf").read_text()
        for shipped, local in changes.items():
            assert shipped in text
            text = text.replace(shipped, local)
        (folder / "nginx.conf").write_text(text)
        # Workers would otherwise leave root for a user that cannot write in the folder.
        command = ["/usr/sbin/nginx", "-c", folder / "nginx.conf", "-g", "daemon off; user root;"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log)
        wait_for(self._listens)

    def _listens(self):
        assert self.process.poll() is None, self.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
