"""A PDF as HTML, with its paragraphs, headings and links, by PDFium."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from html import escape

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from linklake.parse.pdf_layout import Line, PdfLink, as_markup
from linklake.parse.pdf_margins import without_margins

END, TAIL = b"%%EOF", 4096  # PDFium repairs a file without its end, and would give a part as the whole
LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
WRITTEN_URL = re.compile(r"https?://[^\s<>\"\x02\ufffe]+")
# A URL that is broken across lines would look dead.
CONTINUES = re.compile(r"[\x02\ufffe]| *\r?\n *(?!https?:)[a-z\d/._?&=%-]")
FILE_NAME = re.compile(r"untitled|.*\.(?:docx?|dvi|indd|odt|pdf|pptx?|qxd|rtf|tex|xlsx?)", re.I)
DIGITS = re.compile(r"\d+[-−+]?\d+")
LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)


def pdf_as_html(body: bytes) -> tuple[str, str | None]:
    """With what kept its text from being read, if anything did."""
    if END not in body.rstrip(b"\0 \r\n")[-TAIL:]:
        return "", "torn: the PDF is cut short, or the file is no PDF"
    try:
        with closing(pdfium.PdfDocument(body)) as pdf:
            pages = [_read_page(pdf, number) for number in range(len(pdf))]
            head = _head(pdf)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in LOCKED
        return "", "encrypted: the PDF needs a password" if is_locked else "torn: the PDF is damaged"
    has_text = any(lines for lines, _ in pages)
    texts = without_margins([lines for lines, _ in pages])
    pages = [(lines, links) for lines, (_, links) in zip(texts, pages, strict=True)]
    return head + as_markup(pages), None if has_text else "scanned: the PDF holds no text, and linklake does no OCR"


def _head(pdf: pdfium.PdfDocument) -> str:
    """Many programs give the source file's name as the title."""
    title, author = (_text(raw.FPDF_GetMetaText, pdf, name).strip() for name in (b"Title", b"Author"))
    title = "" if FILE_NAME.fullmatch(title) else title
    return f'<title>{escape(title)}</title><meta name="author" content="{escape(author)}">'


def _read_page(pdf: pdfium.PdfDocument, number: int) -> tuple[list[Line], list[PdfLink]]:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as characters:
        text = characters.get_text_range(errors="replace")
        links = list(_annotations(pdf, page, characters))
        written = (
            _without_punctuation(url[0]) for url in WRITTEN_URL.finditer(text) if not CONTINUES.match(text, url.end())
        )
        links += [PdfLink(url, url) for url in written if not any(link.url.startswith(url) for link in links)]
        return list(_lines(text, characters)), links


def _lines(text: str, characters: pdfium.PdfTextPage) -> Iterator[Line]:
    end = units = 0  # PDFium counts in UTF-16
    for line in LINE.finditer(text):
        start = units + line.start() - end
        end, units = line.end(), start + len(line[0].encode("utf-16-le")) // 2
        (top, size), (bottom, last_size) = _place(characters, start), _place(characters, units - 1)
        written = DIGITS.sub(partial(_with_exponent, characters, start), line[0])
        yield Line(written, top, bottom, min(size, last_size))


def _with_exponent(characters: pdfium.PdfTextPage, line_start: int, number: re.Match[str]) -> str:
    """Smaller, raised digits would join the number before them."""
    start = line_start + len(number.string[: number.start()].encode("utf-16-le")) // 2
    (baseline, size), digits = _place(characters, start), number[0]

    def is_raised(offset: int) -> bool:
        own_baseline, own_size = _place(characters, start + offset)
        return own_size < size and own_baseline > baseline + size / 5

    if not is_raised(len(digits) - 1):
        return digits
    split = next(filter(is_raised, range(1, len(digits))))
    return f"{digits[:split]}^{digits[split:]}"


def _place(characters: pdfium.PdfTextPage, position: int) -> tuple[float, float]:
    """A character's baseline and height."""
    index = raw.FPDFText_GetCharIndexFromTextIndex(characters, position)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(characters, index, x, y)
    raw.FPDFText_GetMatrix(characters, index, matrix)
    return y.value, round(raw.FPDFText_GetFontSize(characters, index) * abs(complex(matrix.c, matrix.d)), 1)


def _annotations(pdf: pdfium.PdfDocument, page: pdfium.PdfPage, characters: pdfium.PdfTextPage) -> Iterator[PdfLink]:
    position, link, box = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if url := action and _text(raw.FPDFAction_GetURIPath, pdf, action, encoding="utf-8"):
            raw.FPDFLink_GetAnnotRect(link, box)
            bottom, top = sorted((box.bottom, box.top))
            url = f"http://{url}" if url.startswith("www.") else url  # as viewers read it
            yield PdfLink(url, characters.get_text_bounded(box.left, bottom, box.right, top).strip(), bottom, top)


def _text(getter: "ctypes._NamedFuncPointer", *arguments: object, encoding: str = "utf-16-le") -> str:
    """PDFium first tells a string's size, and then fills a buffer."""
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, buffer, len(buffer))
    return buffer.raw.decode(encoding, "replace").rstrip("\0")


def _without_punctuation(url: str) -> str:
    """A bracket at the end belongs to it only if it also has the opening one."""
    unpaired = {end: url.count(end) - url.count(start) for start, end in ("()", "[]")}
    while (url := url.rstrip(".,;:!?'’”")) and unpaired.get(url[-1], 0) > 0:
        unpaired[url[-1]] -= 1
        url = url[:-1]
    return url
