"""Small PDFs, written object by object."""

from itertools import cycle


def _shown(words, size):
    """Between two carets, text is raised."""
    styles = cycle([f"/F {size} Tf 0 Ts", f"/F {size * 0.7} Tf {size * 0.35} Ts"])
    return " ".join(f"{next(styles)} <{part.encode('cp1252').hex()}> Tj" for part in words.split("^"))


def pdf(*pages, title="", encrypted=False):
    """A page is a list of (text, size, baseline), with a URL as a fourth if the line is a link."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        f"<</Title<FEFF{title.encode('utf-16-be').hex()}>/Author(Ana Ruiz)>>",
    ]
    font, kids = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>", []
    for lines in pages:
        text = "\n".join(f"BT 50 {y} Td {_shown(words, size)} ET" for words, size, y, *_ in lines)
        links = "".join(
            f"<</Subtype/Link/Rect[45 {y - 2} 560 {y + size - 2}]/A<</S/URI/URI<{url[0].encode().hex()}>>>>>"
            for _, size, y, *url in lines
            if url
        )
        objects.append(f"<</Length {len(text)}>>stream\n{text}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects)} 0 R"
            f"/Resources<</Font<</F {font}>>>>/Annots[{links}]>>"
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<</Type/Pages/Kids[{' '.join(kids)}]/Count {len(kids)}>>"
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]" if encrypted else ""
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R{lock}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + trailer).encode()
