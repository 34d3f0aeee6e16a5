"""A gateway that serves the daemon under a path, and a shell for the console's curl calls."""

import subprocess

from client import PATIENCE, wait_for
from gateway import Gateway, free_port

PREFIX_CONFIGURATION = """
daemon off; user root; pid {folder}/nginx.pid; error_log stderr; events {{}}
http {{
    access_log off;
    client_body_temp_path {folder}/body; proxy_temp_path {folder}/proxy;
    fastcgi_temp_path {folder}/a; uwsgi_temp_path {folder}/b; scgi_temp_path {folder}/c;
    server {{
        listen 127.0.0.1:{port};
        location /tools/solver {{
            rewrite ^/tools/solver/?(.*) /$1 break;
            proxy_pass http://127.0.0.1:{daemon};
            proxy_set_header Host $http_host;
        }}
        location / {{ return 404; }}
    }}
}}
"""


class PrefixGateway(Gateway):
    """It neither redirects to the last slash nor tells the daemon of its prefix."""

    def __init__(self, folder, daemon):
        self.port, self.headers, self.log = free_port(), {}, folder / "nginx.log"
        text = PREFIX_CONFIGURATION.format(folder=folder, port=self.port, daemon=daemon.port)
        (folder / "nginx.conf").write_text(text)
        with self.log.open("w") as log:
            command = ["/usr/sbin/nginx", "-c", folder / "nginx.conf"]
            self.process = subprocess.Popen(command, stderr=log)
        wait_for(self._listens)


def run_in_shell(command, folder, **variables):
    done = subprocess.run(
        ["/bin/sh", "-c", command],
        cwd=folder,
        env={"PATH": "/usr/bin:/bin", **variables},
        capture_output=True,
        text=True,
        check=True,
        timeout=PATIENCE,
    )
    return done.stdout
