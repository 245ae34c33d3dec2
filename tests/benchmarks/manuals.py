"""Five real sites: manuals from Debian's packages, served by nginx on loopback addresses."""

import contextlib
import shutil
import sys
from pathlib import Path

from nginx import serving_folders

from support.processes import free_port

PACKAGES = "nginx-light wget2 python3.11-doc postgresql-doc-15 sqlite3-doc apache2-doc git-doc"
FOLDERS = ("python3.11/html", "postgresql-doc-15/html", "sqlite3", "apache2-doc/manual", "git-doc")


@contextlib.contextmanager
def serving(folder, copies):
    roots = [Path("/usr/share/doc", name) for name in FOLDERS] * copies
    if not (all(map(Path.is_dir, roots)) and shutil.which("wget2")):
        sys.exit(f"This benchmark needs: apt-get install {PACKAGES}")
    places = [(f"127.2.0.{number}", port) for port in [free_port()] for number in range(1, len(roots) + 1)]
    with serving_folders(folder, dict(zip(places, roots, strict=True))):
        yield [f"http://{host}:{port}/" for host, port in places]
