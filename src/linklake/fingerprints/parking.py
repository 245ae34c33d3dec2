"""Parked domains: those that show a registrar's page, a parking service's advertisements, or their own price."""

import re

from linklake.fingerprints.places import Places
from linklake.parse.tree import Tree, attribute
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of

MAX_TEXT = 2_500  # characters; a longer page has content, whatever its banner says
MAX_LINKS = 40
NEAR_EMPTY, MAX_NOTICE = 300, 600
OWN = "\x02"  # stands for the page's own domain

SALE_PAGE = re.compile(
    r"""(?:https?:)?//(?:www\.)?(?:hugedomains\.com/domain_profile|dan\.com/(?:[a-z-]+/)?buy-domain/.
    |sedo\.(?:com|de)/(?:search/details|sales-lander)|(?:afternic|godaddy)\.com/(?:forsale|domain)/[^/.]+\.
    |forsale\.(?:godaddy|dynadot)\.com/.|(?:atom|squadhelp|brandpa)\.com/names?/.|brandbucket\.com/names/.
    |buydomains\.com/lander/.|domainmarket\.com/buynow/.|sav\.com/auctions/details/.)""",
    re.I | re.X,
)
SERVICE = re.compile(
    r"""[/.](?:sedoparking\.com|parkingcrew\.net|bodis(?:cdn)?\.com|parklogic\.com|parkingpage\.namecheap\.com
    |cashparking\.com|domainsponsor\.com|searchvity\.com|voodoo\.com|parked\.com|domainparking\.ru|parking\.reg\.ru)\b
    |wsimg\.com/parking-lander/|/adsense/domains/caf\.js|[/.]above\.com/""",
    re.I | re.X,
)
SERVICE_CODE = re.compile(r"""window\.park ?= ?["']|LANDER_SYSTEM|location[\w.]{0,10} ?[=(] ?["']/lander[?"']""")
TARGET = re.compile(r"""(?:location[\w.]{0,10} ?[=(]|src ?=) ?\\?["']([^"']{1,300})""")
# Each is a statement about this very domain, so it must begin a sentence, or follow a word or two that do.
NOTICES = (
    r"(?:(?:this|the) (?:premium )?domain(?: name)?(?: @)?|@) (?:(?:is|may be|might be) (?:now |currently |still )?"
    r"(?:for sale|available for (?:sale|purchase)|parked|pending renewal)|for sale|has expired|is expired)",
    r"this domain(?: name)? (?:has (?:just |recently )?been|was (?:just|recently)|is) registered (?:with|at|via|by)",
    r"(?:buy|purchase|get|make an offer (?:on|for)|inquire about) this domain(?: name)?(?: now)?(?:[.!]|$)",
    r"this (?:web ?page|page|site) is parked|this website is for sale|parked domain name on|domain (?:is )?parked\W*$",
    r"domain(?: name)? for sale\W*$",
    r"(?:(?:diese|die) domain(?: @)?|@) (?:steht zum verkauf|ist zu verkaufen|zu verkaufen|(?:ist|wird|wurde) geparkt"
    r"|(?:kann|können sie) .{0,30}(?:kaufen|erworben werden|erwerben)"
    r"|wurde (?:soeben|gerade|bereits) .{0,30}registriert)",
    r"diese domain kaufen|hier entsteht eine neue internetpräsenz",
    r"(?:(?:ce|le) (?:nom de )?domaine(?: @)?|@) (?:est (?:peut-être )?(?:à vendre|en vente|parqué)|a été enregistré)",
    r"(?:(?:este|el|o) dom[ií]nio(?: @)?|@) (?:(?:está|puede estar|pode estar) (?:en venta|a la venta|à venda"
    r"|aparcado|estacionado)|se vende)",
    r"(?:(?:questo|il) dominio(?: @)?|@) (?:è|potrebbe essere) (?:in vendita|parcheggiato)",
    r"(?:(?:deze|dit|de) domein(?:naam)?(?: @)?|@) (?:is|staat) (?:te koop|geparkeerd|gereserveerd|geregistreerd)",
    r"(?:(?:ta )?domena(?: @)?|@) (?:jest )?(?:na sprzedaż|do kupienia|zaparkowana)",
    r"(?:(?:этот )?домен(?: @)?|@) (?:прода[её]тся|припаркован|выставлен на продажу)|срок регистрации домена ист[её]к",
    r"(?:bu (?:alan adı|domain)|@) satılık",
    r"(?:[此该本]域名|@) ?(?:正在|可以?|待)?(?:出售|转让)|このドメインは.{0,20}(?:販売中|売り出し中|取得されています)",
)
NOTICE = re.compile(
    r"(?:^(?:\S+(?: \S+)?[,:] )?|[.!?|–—-] )[¡¿]?(?:" + "|".join(NOTICES).replace("@", OWN) + r")(?![^\n.!]{0,80}\?)",
    re.I | re.M,
)


def is_parked(url: str, tree: Tree, title: str, text: str, places: Places) -> bool:
    if SALE_PAGE.match(url):
        return True
    domain = domain_of(host_of(url))
    # A marketplace's page may be long, but its title names the domain.
    if (notice := NOTICE.match(_marked(title, domain))) and OWN in notice[0] and not tree.tags("article"):
        return True
    if len(text) > MAX_TEXT:
        return False
    if tree.select("html[data-adblockkey]") or any(line.startswith("x-adblock-key:") for line in places["header"]):
        return True  # parking services sign their pages, to get their advertisements past blockers
    if len(text) <= NEAR_EMPTY and _hands_over(domain, tree, places):
        return True
    if len(tree.tags("a")) > MAX_LINKS or tree.select(
        "article time, pre" if len(text) <= MAX_NOTICE else "article, pre"
    ):
        return False
    marked = _marked(f"{title}\n{text}", domain)
    return any(map(NOTICE.search, (marked, marked.replace(f"{OWN}\n", f"{OWN} "))))  # the name may be a heading


def _marked(text: str, domain: str) -> str:
    return text.lower().replace(f"www.{domain}", OWN).replace(domain, OWN)


def _hands_over(domain: str, tree: Tree, places: Places) -> bool:
    """Whether it frames, loads or goes to a parking service."""
    urls = [*places["url"], *(attribute(node, "src")[:300] for node in tree.tags("frame")[:10])]
    urls += [line.partition("=")[2].strip("'\" ") for line in places["meta"] if line.startswith("refresh:")]
    urls += [url for code in places["code"] for url in TARGET.findall(code)]
    urls = [url for url in urls if not re.match(rf"(?:https?:)?//(?:[\w-]+\.)*{re.escape(domain)}/", url)]
    if any(url == "/lander" or SERVICE.search(url) or SALE_PAGE.match(url) for url in urls):
        return True
    return any(map(SERVICE_CODE.search, places["code"]))
