"""The program behind the embedded server: `prefect server start` on the given port, until its parent ends.

Its database is in memory, so it shares nothing with another run or with the user's Prefect. Making that database's
tables takes longer than the rest of the start, so an empty copy is kept for each version of Prefect.
"""

import gc
import os
import runpy
import sqlite3
import sys
import threading
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

DATABASE = "file::memory:?cache=shared"  # one database for all of this process's connections
SETTINGS = {
    "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{DATABASE}&uri=true&check_same_thread=false",
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}


def follow_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def prefect(command: str) -> None:
    sys.argv = ["prefect", "--no-prompt", *command.split()]
    try:
        runpy.run_module("prefect", run_name="__main__")
    except SystemExit as end:
        if end.code:
            raise


def make_tables(database: sqlite3.Connection, copy: Path) -> None:
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{copy.as_uri()}?mode=ro", uri=True)) as kept:
        kept.backup(database)
    if not database.execute("select 1 from sqlite_master").fetchall():
        prefect("server database upgrade --yes")
        with suppress(OSError):  # a home may be read-only
            copy.parent.mkdir(parents=True, exist_ok=True)
            (draft := copy.with_suffix(f".{os.getpid()}")).write_bytes(database.serialize())
            draft.replace(copy)


def main() -> None:
    threading.Thread(target=follow_parent, daemon=True).start()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nobody reads the pipe
    home = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "linklake").expanduser().absolute()
    os.chdir("/")  # away from the user's prefect.toml and .env
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        del os.environ[name]
    os.environ.update(SETTINGS, PREFECT_HOME=str(home))
    gc.set_threshold(100_000)  # importing makes many objects, and little garbage
    port = sys.argv[1]
    with closing(sqlite3.connect(DATABASE, uri=True)) as database:
        make_tables(database, home / f"prefect-{version('prefect')}.db")
        prefect(f"server start --host 127.0.0.1 --port {port} --no-services --no-ui")


if __name__ == "__main__":
    main()
