"""The SQL function by which language_mismatch reads a page again whose `lang` is in doubt."""

from linklake.lake.catalog import Catalog, Connection, open_database
from linklake.lake.layout import Lake


def register_languages(lake: Lake, connection: Connection) -> None:
    returns = "struct(content_hash varchar, lang varchar)[]"
    connection.create_function("_languages_of", lambda hashes: _languages_of(lake, hashes), ["varchar[]"], returns)


def _languages_of(lake: Lake, content_hashes: list[str]) -> list[dict[str, str | None]]:
    from linklake.lake.bodies import read_texts
    from linklake.parse.language import language

    def read() -> list[dict[str, str | None]]:
        return [
            {"content_hash": key, "lang": language(text.decode())} for key, text in read_texts(catalog, content_hashes)
        ]

    catalog = Catalog(lake, open_database())  # the query's own connection is busy
    with catalog.connection:
        return catalog.retrying(read)
