"""Loads a Secret block that the user saved."""

import json
import os
from pathlib import Path
from typing import Any

from prefect.settings import get_current_settings
from prefect.utilities.asyncutils import run_coro_as_sync

from linklake.runtime.server import embedded

SECRET = """
    select cast(block_document.data as text),
        (select cast(value as text) from configuration where key = 'ENCRYPTION_KEY')
    from block_document join block_type on block_type.id = block_document.block_type_id
    where block_type.slug = 'secret' and block_document.name = :name
"""


def load_secret(name: str) -> Any:
    """Raises ValueError if there is none of that name."""
    from prefect.blocks.system import Secret

    if get_current_settings().api.url == embedded.url:
        return run_coro_as_sync(read_saved_secret(name))
    return Secret.load(name).get()  # type: ignore[union-attr]


async def read_saved_secret(name: str) -> Any:
    """Straight from the database of the user's Prefect, since a server on it would write to it."""
    from cryptography.fernet import Fernet, InvalidToken
    from sqlalchemy import NullPool, make_url, text
    from sqlalchemy.exc import SQLAlchemyError
    from sqlalchemy.ext.asyncio import create_async_engine

    configured = get_current_settings().server.database.connection_url
    url = make_url(configured.get_secret_value() if configured else "")
    if url.get_backend_name() == "sqlite":
        url = url.set(database=Path(url.database or "").absolute().as_uri(), query={"mode": "ro", "uri": "true"})
    try:
        async with create_async_engine(url, poolclass=NullPool).connect() as connection:
            token, stored_key = (await connection.execute(text(SECRET), {"name": name})).one()
        key = os.getenv("PREFECT_SERVER_ENCRYPTION_KEY") or os.getenv("ORION_ENCRYPTION_KEY")
        return json.loads(Fernet(key or json.loads(stored_key)["fernet_key"]).decrypt(json.loads(token)))["value"]
    except (SQLAlchemyError, InvalidToken, OSError) as error:
        raise ValueError(f"No Secret named {name!r} can be read.") from error
