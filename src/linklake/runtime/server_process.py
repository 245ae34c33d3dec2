"""The program behind the embedded Prefect server. It prints its port, and ends when its parent does.

Its database is in memory. So it shares nothing with another run or with the user's Prefect, and needs no migration.
It serves only the routes that a flow run uses, and runs no services: the rest would only slow its start.
"""

import asyncio
import gc
import os
import socket
import sys
import threading
from importlib import import_module

DATABASE = "sqlite+aiosqlite:///:memory:"
ROUTERS = ("admin", "artifacts", "events", "flow_runs", "flows", "logs")


def follow_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


async def create_tables() -> None:
    """From Prefect's models, which name one index twice. Of the indexes, its queries need only the unique ones."""
    from prefect.server.database import provide_database_interface
    from sqlalchemy.schema import CreateIndex, CreateTable

    database = provide_database_interface()
    async with (await database.engine()).begin() as connection:
        for table in database.Base.metadata.tables.values():
            await connection.execute(CreateTable(table))
            for index in table.indexes:
                if index.unique:
                    await connection.execute(CreateIndex(index, if_not_exists=True))


async def serve(listener: socket.socket) -> None:
    import uvicorn
    from fastapi import FastAPI

    app = FastAPI(openapi_url=None)
    app.get("/api/health")(lambda: True)
    for name in ROUTERS:
        app.include_router(import_module(f"prefect.server.api.{name}").router, prefix="/api")
    await create_tables()
    gc.freeze()
    gc.enable()
    await uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off")).serve([listener])


def main() -> None:
    # Listening at once lets the parent's first request wait in line while we start.
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    threading.Thread(target=follow_parent, daemon=True).start()
    os.environ["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = os.environ["PREFECT_API_DATABASE_CONNECTION_URL"] = DATABASE
    gc.disable()  # importing makes many objects, and little garbage
    asyncio.run(serve(listener))


if __name__ == "__main__":
    main()
