"""A Markdown file for each row of `documents`."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from linklake.analysis.wording import count
from linklake.errors import UsageError
from linklake.lake.catalog import Catalog
from linklake.lake.storage import write_text
from linklake.outputs.files import check_folder

NAME_BYTES = 100
GONE = "select url from pages where status in (301, 308, 404, 410)"
# YAML forbids these in a file or takes them for line breaks, and JSON leaves them as they are.
UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
QUERY = """
    select url, title, lang, author, strftime(published_at, '%Y-%m-%dT%H:%M:%SZ') as published_at, opt_outs, markdown
    from documents
"""


def write_markdown(catalog: Catalog, folder: Path, with_opted_out: bool) -> list[str]:
    """A file of an earlier export is deleted only if this crawl has seen that its page is gone, or opts out."""
    check_folder(folder)
    if not catalog.rows("select 1 from _read_contents limit 1"):
        raise UsageError("The lake has no main text yet. Run `linklake extract --content` first.")
    folder.mkdir(parents=True, exist_ok=True)
    unwanted, written, opted_out, empty = [url for (url,) in catalog.execute(GONE).fetchall()], 0, 0, 0
    for row in _documents(catalog):
        if row["opt_outs"] and not with_opted_out:
            unwanted.append(row["url"])
            opted_out += 1
        elif not (markdown := row.pop("markdown")):
            empty += 1
        else:
            write_text(folder / file_name(row["url"]), f"{front_matter(row)}\n{markdown}\n")
            written += 1
    stale = [path for url in unwanted if (path := folder / file_name(url)).is_file()]
    for path in stale:
        path.unlink()
    notes = {
        f"Left out {count(opted_out, 'document')} that opted out; see --include-opted-out.": opted_out,
        f"Left out {count(empty, 'document')} without text; see documents.error and `extract --content`.": empty,
        f"Deleted {count(len(stale), 'file')} of an earlier export.": len(stale),
    }
    return [f"Exported {count(written, 'document')}.", *(note for note, number in notes.items() if number)]


def file_name(url: str) -> str:
    """The hash keeps apart URLs that differ only in case, in punctuation or beyond the cut."""
    words = re.findall(r"[^\W_]+", unquote(url.partition("://")[2]).lower())
    start = "-".join(words).encode()[:NAME_BYTES].decode(errors="ignore").rstrip("-")
    return f"{start}-{hashlib.sha256(url.encode()).hexdigest()[:12]}.md"


def front_matter(fields: dict[str, Any]) -> str:
    """The values are JSON, which is also YAML."""
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value)
    return "---\n" + UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", "".join(lines)) + "---\n"


def _documents(catalog: Catalog) -> Iterator[dict[str, Any]]:
    for batch in catalog.query(QUERY).arrow(256):
        yield from batch.to_pylist()
