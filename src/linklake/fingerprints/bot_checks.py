"""Challenge and block pages. Vendors put their scripts on normal pages too, so those alone prove nothing."""

import re

from linklake.fingerprints.places import Places
from linklake.parse.tree import Tree

MAX_TEXT = 2_000  # characters; a longer page has content
MAX_WALL = 600  # the same, for a page that no vendor has marked
REFUSALS = (401, 403, 405, 429, 503)
HEADER = re.compile(
    r"(?:cf-mitigated|x-vercel-mitigated|x-amzn-waf-action|sg-captcha): (?:challenge|captcha|deny)", re.I
)
# What only the challenge itself has.
MARKS = {
    "code": re.compile(r"_cf_chl_opt|captcha-delivery\.com|window\.gokuProps|sucuri_cloudproxy_js|/_sec/verify\?"),
    "url": re.compile(
        r"/orchestrate/(?:chl_page|managed|jsch|captcha)/|captcha-delivery\.com/|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)"
        r"|/\.within\.website/x/cmd/anubis/static/js/|/\.well-known/ddos-guard/js-challenge|/_fs-ch-\w+/assets/"
    ),
    "id": re.compile(r"^(?:anubis_challenge|px-captcha|sec-if-cpt-container|cf-challenge-running|ddg-captcha)$"),
    "class": re.compile(r"^cf-browser-verification$"),
    "meta": re.compile(r"^refresh: .{0,40}(?:/\.well-known/(?:sg)?captcha/|bm-verify=)"),
}
TITLE = re.compile(
    r"""(?:attention\ required!\ \|\ cloudflare|access\ denied\ \|\ .{1,100}\ used\ cloudflare.*|ddos-guard
    |making\ sure\ you.re\ not\ a\ bot|pardon\ our\ interruption|robot\ challenge\ screen|robot\ check|robot\ or\ human
    |access\ to\ this\ page\ has\ been\ denied|vercel\ security\ checkpoint|sucuri\ website\ firewall\ -\ access\ denied
    |(?:human|bot)\ verification|are\ you\ (?:a\ )?(?:robot|human)|radware\ (?:bot\ manager\ )?captcha(?:\ page)?
    |checking\ your\ browser.*|client\ challenge|вы\ не\ робот)[.!?…]*""",
    re.I | re.X,
)
WAIT = re.compile(r"(?:just a moment|one moment, please|un instant|nur einen moment|un momento)[.…]*", re.I)
BLOCK = re.compile(
    r"""incapsula\ incident\ id|sorry,\ you\ have\ been\ blocked|the\ requested\ url\ was\ rejected\.\ please\ consult
    |permission\ to\ access.{1,300}reference\ \#\d+\.[0-9a-f]+\.|your\ access\ to\ this\ site\ has\ been\ limited
    |request\ blocked\..{1,600}generated\ by\ cloudfront|detected\ unusual\ traffic\ from\ your""",
    re.I | re.X | re.S,
)
DEMAND = re.compile(
    r"""(?:verify(?:ing)?|confirm|prove|make\ sure)\ (?:that\ )?you(?:\ are|.re)\ (?:not\ )?(?:a\ )?
    (?:human|robot|bot)\b
    |checking\ (?:your\ browser|if\ the\ site\ connection)|enable\ javascript\ and\ cookies\ to\ continue
    |your\ request\ is\ being\ verified|(?:complete|solve)\ the\ (?:security\ check|captcha)
    |sie\ (?:kein\ roboter|ein\ mensch)\ sind|vous\ (?:n.êtes\ pas\ un\ robot|êtes\ (?:un\ )?humain)
    |no\ eres\ un\ robot|eres\ (?:un\ )?humano|não\ é\ um\ robô|non\ sei\ un\ robot
    |вы\ не\ робот|人机验证|ロボットではない""",
    re.I | re.X,
)
CAPTCHA = re.compile(r"/recaptcha/|hcaptcha\.com/|/turnstile/|captcha\.awswaf\.com|smartcaptcha|geetest|/ips\.js")
# A form that asks for more than the captcha is a login or a contact form.
FIELDS = "input[type=password], input[type=email], input[name*=mail], input[name*=user], textarea:not([name*=captcha])"


def is_bot_check(status: int, tree: Tree, title: str, text: str, places: Places) -> bool:
    if any(map(HEADER.match, places["header"])):
        return True
    if len(text) > MAX_TEXT:
        return False
    if any(mark.search(line) for place, mark in MARKS.items() for line in places[place]):
        return True
    refused, is_bare = status in REFUSALS, len(tree.tags("a")) <= 5
    if not refused and (not is_bare or tree.tags("article")):
        return False
    if TITLE.fullmatch(title) or BLOCK.search(text) or (refused and WAIT.fullmatch(title)):
        return True
    if not (title or text) and any("_Incapsula_Resource" in url for url in places["url"]):
        return len(places["url"]) == 1
    if tree.select(FIELDS):
        return False
    if DEMAND.search(text):
        return refused or len(text) <= MAX_WALL
    return refused and len(text) <= MAX_WALL and any(map(CAPTCHA.search, places["url"]))
