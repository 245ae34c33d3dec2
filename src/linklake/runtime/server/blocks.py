"""Loads a Secret block that the user saved."""

import asyncio
import json
import os
from contextvars import copy_context
from pathlib import Path
from typing import Any

from prefect.settings import get_current_settings

from linklake.errors import UsageError
from linklake.runtime.server.embedded import embedded
from linklake.workers.pool import in_background

SECRET = """
    select cast(block_document.data as text),
        (select cast(value as text) from configuration where key = 'ENCRYPTION_KEY')
    from block_document join block_type on block_type.id = block_document.block_type_id
    where block_type.slug = 'secret' and block_document.name = :name
"""


def load_secret(name: str) -> Any:
    from prefect.blocks.system import Secret

    if get_current_settings().api.url == embedded.url:
        return in_background(copy_context().run, asyncio.run, read_saved_secret(name)).result()  # a notebook has a loop
    try:
        return Secret.load(name).get()  # type: ignore[union-attr]
    except ValueError as error:
        raise _missing(name, "The Prefect server") from error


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
    except (SQLAlchemyError, OSError) as error:
        raise _missing(name, "PREFECT_API_URL is not set, and your own Prefect database") from error
    key = os.getenv("PREFECT_SERVER_ENCRYPTION_KEY") or os.getenv("ORION_ENCRYPTION_KEY")
    try:
        return json.loads(Fernet(key or json.loads(stored_key)["fernet_key"]).decrypt(json.loads(token)))["value"]
    except (InvalidToken, TypeError, ValueError) as error:
        raise UsageError(
            f"--secret-block {name!r} cannot be decrypted. "
            "Set PREFECT_SERVER_ENCRYPTION_KEY as it was when that was saved."
        ) from error


def _missing(name: str, place: str) -> UsageError:
    return UsageError(
        f"{place} has no Secret block named {name!r}. "
        "Correct --secret-block, or add a Secret of that name under Blocks in Prefect's UI."
    )
