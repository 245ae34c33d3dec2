"""What a page's markup tells of its scripts, without running them."""

import re

from turbohtml import Element

from linklake.parse.text import text_of
from linklake.parse.tree import Tree, attribute
from linklake.parse.words import count_words

RUNNING = re.compile(r"|module|(text|application)/(x-)?(java|ecma)script|[\da-f]+-(text/javascript|module)")
# The ids of the elements that frameworks fill.
MOUNTS = ("root", "app", "application", "react-root", "__next", "__nuxt", "___gatsby", "q-app", "svelte", "mount")
MOUNT = ", ".join([*(f'[id="{name}"]' for name in MOUNTS), "app-root", "[ng-view]", "[ui-view]", "[data-reactroot]"])
BESIDE_CONTENT = (
    "noscript, nav, header, footer, aside, dialog, [role=navigation], [role=banner], [role=contentinfo], "
    "[role=dialog], a[href^='#']"
)
NEVER_FILLED = ("script", "style", "link", "meta", "template", "br", "hr")
CONTENT = "a[href], h1, h2, h3, input:not([type=hidden]), select, textarea, iframe, video, audio, embed, object"
WAITING = re.compile(
    r"loading|chargement|cargando|carregando|caricamento|geladen|lädt|загрузка|読み込み|加载"
    r"|javascript|please wait|…|\.\.\.",
    re.I,
)
FEW_WORDS = 30
SHORT_TEXT = 100  # words
MOST_WORDS = 400  # with menus and footer
SETS_ID = re.compile(
    r"""(?:id(?<![\w-]..)\s*=\s*|setAttribute\(\s*["']id["']\s*,\s*)\\?["'`]([\w:.-]{1,100})\\?["'`]"""
)
COMPARED = re.compile(r"""(?:==|case)\s*["'`]#?([\w:.-]{1,100})["'`]""")
# A script that looks up the fragment's element needs the anchor too. One that passes the URL on reads nothing.
TAKES_AS_ANCHOR = re.compile(r"(getElementById|querySelector|\$|jQuery)\([^;\n]{0,60}location\.hash|scrollIntoView")
PASSES_ON = re.compile(r"location\.(search|pathname)\s*\+\s*(\w+\.)?location\.hash")
MOST_READ = 100_000  # characters of an inline script. A longer one is a library or data.


def role_of_scripts(tree: Tree, word_count: int, is_rendered: bool) -> str:
    """The value of `pages.scripts`."""
    if not (scripts := _running(tree)):
        return "none"
    if not is_rendered and word_count <= MOST_WORDS and _is_empty(tree):
        return "needed"
    # Beside a long text, such a script mostly scrolls or counts.
    return "read_fragment" if word_count < SHORT_TEXT and any(map(_reads_fragment, scripts)) else "some"


def needs_scripts(html: str) -> bool:
    tree = Tree(html)
    return role_of_scripts(tree, count_words(text_of(tree.body)), is_rendered=False) == "needed"


def is_still_empty(rendered: str) -> bool:
    """Its scripts have shown no more than menus and a note to wait."""
    body = (tree := Tree(rendered)).body
    return body is not None and bool(_running(tree)) and _shows_nothing(body, _own_lines(body))


def anchors_in_scripts(tree: Tree) -> list[str]:
    """The ids that inline scripts give to elements, and the names that they may compare the fragment with."""
    names: list[str] = []
    for code in _running(tree):
        names += SETS_ID.findall(code, 0, MOST_READ)
        names += COMPARED.findall(code) if len(code) <= MOST_READ and "location.hash" in code else ()
    return names


def _running(tree: Tree) -> list[str]:
    """The code of each script that a browser runs; empty if it is in a file."""
    return [
        code
        for node, code in tree.scripts.items()
        if RUNNING.fullmatch(attribute(node, "type").partition(";")[0].strip().lower())
        and (node.attr("src") or code.strip())
    ]


def _reads_fragment(code: str) -> bool:
    start = code[:MOST_READ]
    return "location.hash" in start and not (TAKES_AS_ANCHOR.search(start) or PASSES_ON.search(start))


def _is_empty(tree: Tree) -> bool:
    """Menus aside, it has an app's element with nothing in it, or no more than a note to wait."""
    if tree.body is None:
        return False
    lines = _own_lines(tree.body)
    if count_words(" ".join(lines)) > FEW_WORDS:
        return False
    mounts = (node for node in tree.select(MOUNT)[:10] if node.closest(BESIDE_CONTENT) is None)
    if any(not _has(node, CONTENT) and count_words(text_of(node)) <= 5 for node in mounts):
        return True
    asks_for_scripts = any("javascript" in node.text.lower() for node in tree.tags("noscript")[:10])
    return (asks_for_scripts and not _has(tree.body, "p, a, img")) or _shows_nothing(tree.body, lines)


def _shows_nothing(body: Element, lines: list[str]) -> bool:
    """A page may have all its text in a header. An app's also has a place for what is to come."""
    if lines:
        return all(WAITING.search(line) for line in lines) and not _has(body, "a[href]")
    places = (node for node in body.select("*")[:1000] if node.tag not in NEVER_FILLED and not text_of(node))
    has_place = not text_of(body) or any(node.closest(BESIDE_CONTENT) is None for node in places)
    return has_place and not _has(body, f"{CONTENT}, img, canvas")


def _own_lines(body: Element) -> list[str]:
    beside = {line for node in body.select(BESIDE_CONTENT)[:100] for line in text_of(node).split("\n")}
    return [line for line in text_of(body).split("\n") if line and line not in beside]


def _has(node: Element, selector: str) -> bool:
    return any(each.closest(BESIDE_CONTENT) is None for each in node.select(selector))
