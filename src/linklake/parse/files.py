"""PDFs, Markdown and plain text. Each is turned into HTML, and is then read as a page is."""

import re
from collections.abc import Mapping
from html import escape
from typing import NamedTuple

from linklake.parse.document import tidy
from linklake.parse.encoding import decode
from linklake.parse.html import UNKNOWN_TYPES, is_html
from linklake.parse.language import language
from linklake.parse.text import text_of
from linklake.parse.tree import Tree

KINDS = {
    **dict.fromkeys(("application/pdf", "application/x-pdf"), "pdf"),
    **dict.fromkeys(("text/markdown", "text/x-markdown"), "markdown"),
    "text/plain": "text",
}
VAGUE_TYPES = ("application/octet-stream", "binary/octet-stream", "application/download", "application/force-download")
ENDING = re.compile(r"[^?]*\.(?:(?P<pdf>pdf)|(?P<markdown>md|markdown)|(?P<text>txt))(?:\?|$)", re.I)
META = re.compile(rb"<(?=meta|\?xml)", re.I)  # in such a file it is text, which must not set the encoding
FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n((?:#[^\n]*\n)*\w[\w-]*(?::| *=).*?\n)(?:\1|\.\.\.) *(?:\n|$)", re.S)
FIELD = re.compile(r"""^(title|author|date)(?::| *=) *(?:[>|][-+]?\n +)?(["']?)(.*)\2 *$""", re.M)
# Those that GitHub keeps in Markdown, and a few of pages. Any other, as in List<String>, is text.
TAG = re.compile(
    r"<(?!/?(?:a|abbr|audio|b|blockquote|br|caption|center|cite|code|d[dlt]|del|details|div|em|figcaption|figure|font"
    r"|h[1-6r]|i|iframe|img|ins|kbd|li|mark|ol|p|picture|pre|q|r[pt]|ruby|s|samp|section|small|source|span|strike|strong"
    r"|su[bp]|summary|t[dhrt]|table|tbody|tfoot|thead|u|ul|var|video|wbr)[\s/>]|!--)",
    re.I,
)


class File(NamedTuple):
    html: str
    error: str | None = None


def file_types(url: str) -> tuple[str, ...]:
    """The media types under which this URL may be such a file."""
    return (*KINDS, *VAGUE_TYPES) if ENDING.match(url) else tuple(KINDS)


def file_kind(url: str, media_type: str, body: bytes) -> str | None:
    if media_type not in (*KINDS, *VAGUE_TYPES, *UNKNOWN_TYPES) or is_html(media_type, body):
        return None
    stated, named = KINDS.get(media_type), (ending := ENDING.match(url)) and ending.lastgroup
    if body.startswith(b"%PDF-") or (stated or named) == "pdf":
        return "pdf"
    if b"\0" in body[:1024] and not body.startswith((b"\xff\xfe", b"\xfe\xff")):
        return None
    return "markdown" if named == "markdown" else stated or named


def read_file(kind: str, url: str, headers: Mapping[str, str], body: bytes, truncated: bool) -> File:
    if truncated:
        return File("", "torn: only the start of the file came; see pages.error")
    if kind == "pdf":
        from linklake.parse.pdf import pdf_as_html  # few crawls need its library

        return File(*pdf_as_html(body))
    text = decode(url, headers, META.sub(b"<\0", body))[1].replace("<\0", "<").replace("\r\n", "\n")
    return File(_from_markdown(text) if kind == "markdown" else f"<pre>\n{escape(text)}</pre>")


def describe_file(tree: Tree) -> dict[str, str | None]:
    """Its columns of `contents`."""
    titles = (tidy(text_of(tree.document.find(tag))) for tag in ("title", "h1"))
    code_lines = {line for node in tree.select("pre > code") for line in text_of(node).split("\n")}
    return {"title": next(filter(None, titles), None), "lang": language(text_of(tree.body), code_lines)}


def _from_markdown(text: str) -> str:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import reference

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.add_render_rule("html_inline", lambda _, tokens, n, *__: TAG.sub("&lt;", tokens[n].content))
    # CommonMark would take a footnote of one word for a link's target.
    parser.block.ruler.at(
        "reference",
        lambda state, n, *rest: not state.src.startswith("[^", state.bMarks[n]) and reference(state, n, *rest),
    )
    front = FRONT_MATTER.match(text)
    fields = {name: escape(value) for name, _, value in FIELD.findall(front[2] if front else "")}
    head = f"<title>{fields.pop('title', '')}</title>"
    head += "".join(f'<meta name="{name}" content="{value}">' for name, value in fields.items())
    body: str = parser.render(text[front.end() if front else 0 :])
    return f"{head}<body>{body}"
