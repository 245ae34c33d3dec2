"""A formula as TeX: the page's own, or made from its MathML."""

import re

import turbohtml

from linklake.parse.content.elements import Element
from linklake.parse.tree import BREAK, Tree

# These hold a formula twice: as MathML, and as what is shown.
WRAPPERS = frozenset(("katex", "mwe-math-element"))
LAYOUTS = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msup", "mover"), "{}^{{{}}}"),
    **dict.fromkeys(("msub", "munder"), "{}_{{{}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{}_{{{}}}^{{{}}}"),
}
ROWS = {
    "msqrt": (r"\sqrt{", " ", "}"),
    "mtable": (r"\begin{matrix} ", r" \\ ", r" \end{matrix}"),
    "mtr": ("", " & ", ""),
}
UNSEEN = ("annotation", "annotation-xml", "mphantom")
INVISIBLE = dict.fromkeys(map(ord, f"\u2061\u2062\u2063\u2064{BREAK}"), " ")
PICTURES = frozenset(("latex", "tex", "math"))  # classes of an image whose alt is TeX
COMMENT = re.compile(r"(\\.)|%.*\n")
ESCAPES = {ord(mark): f"\\{mark}" for mark in "%{}#&$_"}
MAX_DEPTH = 50


def formula_of(element: Element, tree: Tree) -> str | None:
    """None if the element is no formula. Empty for MathJax's picture of one, whose source follows it in a script."""
    node, tag, classes = element.node, element.tag, element.classes
    if tag == "script":
        return _one_line(tree.scripts.get(node, "")) if element.get("type").startswith("math/tex") else None
    if tag == "img":
        return None if PICTURES.isdisjoint(classes.split()) else _one_line(element.get("alt")).strip("$") or None
    if tag == "math":
        return _tex(node)
    if tag == "mjx-container" or (classes and not WRAPPERS.isdisjoint(classes.split())):
        return _tex(math) if (math := node.find("math")) is not None else None
    return "" if classes.startswith(("MathJax", "mjx-chtml")) else None


def _tex(math: turbohtml.Element) -> str:
    sources = (node.text for node in math.find_all("annotation") if "tex" in (node.attr("encoding") or "").lower())
    return _one_line(next(sources, "") or math.attr("alttext") or _from_mathml(math, 0))


def _from_mathml(node: turbohtml.Element, depth: int) -> str:
    children = [child for child in node if isinstance(child, turbohtml.Element)]
    if not children or depth > MAX_DEPTH or node.tag == "mtext":
        text = " ".join(node.text.split()).translate(ESCAPES)
        return rf"\text{{{text}}}" if node.tag == "mtext" and text else text
    parts = [_from_mathml(child, depth + 1) for child in children if child.tag not in UNSEEN]
    if node.tag == "mfenced":
        opening, closing = (node.attr(name) or usual for name, usual in (("open", "("), ("close", ")")))
        return opening.translate(ESCAPES) + ", ".join(parts) + closing.translate(ESCAPES)
    has_no_bar = node.tag == "mfrac" and re.fullmatch(r"0[a-z]*", node.attr("linethickness") or "")
    if (layout := r"{{{} \atop {}}}" if has_no_bar else LAYOUTS.get(node.tag)) and len(parts) == 2 + (
        node.tag in ("msubsup", "munderover")
    ):
        is_compound_base = layout.startswith("{}") and " " in parts[0]
        return layout.format(f"{{{parts[0]}}}" if is_compound_base else parts[0], *parts[1:])
    opening, between, closing = ROWS.get(node.tag, ("", " ", ""))
    return opening + between.join(parts) + closing


def _one_line(text: str) -> str:
    """On one line, a comment would take the rest of the formula with it."""
    return " ".join(COMMENT.sub(r"\1", text).translate(INVISIBLE).split())
