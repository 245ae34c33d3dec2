import pytest

from linklake.fingerprints.page import read_page
from linklake.parse.text import text_of
from linklake.parse.tree import Tree

PROSE = "<p>A long paragraph about something else, as real pages have them.</p>" * 60
CAPTCHA = '<script src="https://www.google.com/recaptcha/api.js"></script><div class="g-recaptcha"></div>'


def placeholder(html, status=200, headers=None, url="https://www.plums.com/"):
    tree = Tree(html)
    return read_page(url, headers or {}, [], status, tree, text_of(tree.body), None)["placeholder"]


@pytest.mark.parametrize(
    "html",
    [
        "<h1>This domain is for sale!</h1>",
        "<p>The domain plums.com may be for sale. Click here to inquire.",
        "<h1>plums.com</h1><p>is parked free, courtesy of GoDaddy.com.</p><a>Get This Domain</a>",
        "<p>This domain has recently been registered with Namecheap.",
        f"<title>Plums.com is for sale | A marketplace</title>{PROSE}",
        "<h1>plums.com</h1><p>is for sale!",
        "<p>Great news, this domain is for sale!",
        "<p>Interested? This domain name is available for purchase.",
        "<p>Diese Domain steht zum Verkauf.",
        "<p>Ce nom de domaine est à vendre",
        "<p>¡Este dominio está en venta!",
        "<p>Deze domeinnaam is gereserveerd door een klant",
        "<p>Домен plums.com продаётся",
        "<p>该域名正在出售中",
        '<script>window.onload=function(){window.location.href="/lander"}</script>',
        '<frameset><frame src="https://sedoparking.com/plums.com"></frameset>',
        '<script src="https://img1.wsimg.com/parking-lander/static/js/main.js"></script>',
        '<meta http-equiv="refresh" content="0; url=https://www.afternic.com/forsale/plums.com">',
        '<html data-adblockkey="MFww"><p>Related searches',
    ],
)
def test_parked(html):
    assert placeholder(html) == "parked"


def test_a_marketplaces_sale_page_is_parked_and_its_home_page_is_not():
    assert placeholder(PROSE, url="https://www.hugedomains.com/domain_profile.cfm?d=plums.com") == "parked"
    home = "<title>Domains for sale</title><h1>Buy a domain</h1><p>pears.com is for sale"
    assert placeholder(home, url="https://www.hugedomains.com/") is None


@pytest.mark.parametrize(
    ("html", "status"),
    [
        ("<title>Just a moment...</title><script>window._cf_chl_opt={}</script>", 200),
        ("<title>Attention Required! | Cloudflare</title>", 403),
        ("<h1>Access Denied</h1>You don't have permission to access / on this server.<p>Reference #18.2d3a.17", 403),
        ('<script src="https://ct.captcha-delivery.com/c.js"></script>', 403),
        ('<script src="/_Incapsula_Resource?SWJIYLWA=5074"></script>', 200),
        ("<script>window.gokuProps = {}</script>", 202),
        ('<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">', 202),
        ('<script id="anubis_challenge" type="application/json">{}</script>', 200),
        (f"<h1>Please verify you are a human</h1>{CAPTCHA}", 200),
        (CAPTCHA, 429),
    ],
)
def test_bot_check(html, status):
    assert placeholder(html, status) == "bot_check"


def test_a_header_may_declare_a_challenge():
    assert placeholder("", 403, {"cf-mitigated": "challenge"}) == "bot_check"


@pytest.mark.parametrize(
    ("html", "status"),
    [
        ("", 200),
        ("<h1>403 Forbidden</h1><hr>nginx", 403),
        ("<title>plums.com | 522: Connection timed out</title><div id='cf-error-details'>Cloudflare</div>", 522),
        (f"<title>This domain is for sale: how parking works</title><h1>This domain is for sale</h1>{PROSE}", 200),
        ("<p>We asked whether this domain is for sale, and pears.com is for sale too.", 200),
        ("<p>I once found a page that said: This domain is for sale. I laughed.", 200),
        (f"<article><p>The domain has expired if you see our notice.{PROSE[:1000]}", 200),
        ("<h1>Plums for sale</h1><p>This house is for sale.", 200),
        ("<p>The domain is registered with us in minutes. Find yours.", 200),
        ("<p>plums.com is registered with the Charity Commission.", 200),
        ('<p>Our partners: <a href="https://sedoparking.com/">Sedo</a>', 200),
        ('<script>location.href="/landers/spring"</script>', 200),
        (f'<form><input type="password">Verify you are human {CAPTCHA}</form>', 200),
        (f"<h1>Write to us</h1>{CAPTCHA}", 200),
        ('<div id="app"></div><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>', 200),
        ('<title>Plums</title><script src="/_Incapsula_Resource?SWJIYLWA=7"></script>', 200),
        (f"<title>Are you a robot?</title><p>Sorry, you have been blocked</p>{PROSE}", 200),
    ],
)
def test_an_ordinary_page_is_neither(html, status):
    assert placeholder(html, status) is None
