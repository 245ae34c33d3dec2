"""Serves files on loopback, at little cost to the crawler that shares the cores."""

import contextlib
import shutil
import socket
import subprocess
import sys

from support.processes import until


@contextlib.contextmanager
def serving_folders(folder, roots):
    """`roots` has a folder for each address and port. nginx fills in variables such as $host."""
    if not shutil.which("nginx"):
        sys.exit("This benchmark needs: apt-get install nginx-light")
    sites = [f"server {{ listen {host}:{port}; root {root}; }}" for (host, port), root in roots.items()]
    folder.chmod(0o755)  # its workers may run as another user
    (config := folder / "nginx.conf").write_text(f"""
        daemon off; pid {folder}/nginx.pid; error_log {folder}/nginx.log;
        events {{ worker_connections 1000; }}
        http {{ include /etc/nginx/mime.types; sendfile on; access_log off; {" ".join(sites)} }}
    """)

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(next(iter(roots))) == 0

    with subprocess.Popen(["nginx", "-c", config]) as nginx:
        try:
            until(listening)
            yield
        finally:
            nginx.terminate()
