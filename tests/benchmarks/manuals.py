"""Five real sites: manuals from Debian's packages, served by nginx on loopback addresses."""

import contextlib
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from support.processes import free_port, until

PACKAGES = "nginx-light wget2 python3.11-doc postgresql-doc-15 sqlite3-doc apache2-doc git-doc"
FOLDERS = ("python3.11/html", "postgresql-doc-15/html", "sqlite3", "apache2-doc/manual", "git-doc")


@contextlib.contextmanager
def serving(folder, copies):
    roots = [Path("/usr/share/doc", name) for name in FOLDERS] * copies
    if not (all(map(Path.is_dir, roots)) and shutil.which("nginx") and shutil.which("wget2")):
        sys.exit(f"This benchmark needs: apt-get install {PACKAGES}")
    places = [(f"127.2.0.{number}", port) for port in [free_port()] for number in range(1, len(roots) + 1)]
    sites = [
        f"server {{ listen {host}:{port}; root {root}; }}" for (host, port), root in zip(places, roots, strict=True)
    ]
    (config := folder / "nginx.conf").write_text(f"""
        daemon off; pid {folder}/nginx.pid; error_log {folder}/nginx.log;
        events {{ worker_connections 1000; }}
        http {{ include /etc/nginx/mime.types; sendfile on; access_log off; {" ".join(sites)} }}
    """)

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(places[0]) == 0

    with subprocess.Popen(["nginx", "-c", config]) as nginx:
        try:
            until(listening)
            yield [f"http://{host}:{port}/" for host, port in places]
        finally:
            nginx.terminate()
