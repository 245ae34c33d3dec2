"""What a link check calls broken, and what it requests. One crawl serves all the cases."""

import ssl
from datetime import datetime

import pytest
import trustme

from support.listings import cached
from support.processes import free_port
from support.web import HTML, Reply, page, plain, redirect


def css(text):
    return plain(text, media_type="text/css")


@pytest.fixture(scope="module")
def checked(module_web, module_lake):
    site, outside, sso, shy = (module_web.site() for _ in range(4))
    site.dead = f"http://127.0.0.2:{free_port()}/x"
    shy.robots("User-agent: *\nDisallow: /")
    outside.routes |= {
        "/999": plain("", 999),
        "/429": Reply("", 429, {"Retry-After": "0.01"}),
        "/challenge": Reply("", 403, {"cf-mitigated": "challenge"}),
        "/accepted-challenge": Reply("", 202, {"x-amzn-waf-action": "challenge"}),
        "/202": plain("", 202),
        "/403": plain("", 403),
        "/to-999": redirect("/999"),
        "/to-dead": redirect(site.dead),
        "/mail": redirect("mailto:a@b.test"),
        "/script": redirect("javascript:0"),
        "/paper": lambda hit: page() if "cookie" in hit.headers else redirect(sso / "authorize"),
        "/callback": redirect("/paper", Set_Cookie="a=1"),
        "/loop": redirect("/loop2", Set_Cookie="a=1"),
        "/loop2": redirect("/loop"),
    }
    sso["/authorize"] = redirect(outside / "callback")
    names = [path for path in outside.routes if path not in ("/callback", "/loop2")]
    head = "<link rel=stylesheet href=/a.css><link rel=alternate hreflang=de href=/de><link rel=canonical href=/lost>"
    site["/"] = page(
        *(outside.origin + path for path in names), site.dead, shy.url, "/1", "/old#here", "/old#not", head=head
    )
    site["/1"] = Reply("<a href=/de>de</a><img src=/soft/><form action=/lost></form><a href=/2>2</a>")
    site["/2"] = Reply("<a href=/big.png><img src=/big.png></a>")
    site["/de"] = page(head="<script src=/de.js></script>")
    site["/soft/"] = Reply("<img src=more/><a href=/behind>x</a>")
    site["/a.css"], site["/b.css"] = css("@import 'b.css';"), css("p { background: url(gone.png) }")
    site["/old"], site["/new"] = page(head="<meta http-equiv=refresh content='0;url=/new'>"), Reply("<p id=here>")
    module_lake.crawl(site, assets=True, check_external=True, max_depth=2, retries=0)
    return module_lake, site, outside, shy


def test_what_is_broken(checked):
    lake, site, outside, _ = checked
    assert set(lake.column("select target_url from broken_links")) == {
        site.dead,
        *(outside / path for path in ("403", "to-dead", "script", "loop")),
        *(site / path for path in ("lost", "gone.png", "de.js", "big.png")),
    }
    assert lake.column(f"select source_url from broken_links where target_url = '{site / 'lost'}'") == [site.url]
    assert lake.column("select fragment from broken_fragments") == ["not"]


def test_what_would_not_tell(checked):
    lake, _, outside, shy = checked
    assert dict(lake.sql("select target_url, status from unverified_links")) == {
        outside / "999": 999, outside / "to-999": 999, outside / "429": 429, outside / "challenge": 403,
        outside / "accepted-challenge": 202, shy.url: None,
    }  # fmt: skip


def test_nothing_on_a_checked_page_is_followed_unless_a_link_leads_there_too(checked):
    lake, site, *_ = checked
    assert not {"/soft/more/", "/behind"} & set(site.requested)
    assert lake.sql(f"select depth, via from urls where url = '{site / 'de'}'") == [(2, "a")]
    assert len(site.pages_requested) == len(set(site.pages_requested))


def test_an_omitted_intermediate_certificate_is_unverified_and_a_bad_certificate_is_broken(web, lake, tmp_path):
    root, unknown_root = trustme.CA(), trustme.CA()
    root.cert_pem.write_to_path(bundle := tmp_path / "ca.pem")
    issuer, past = root.create_child_ca(), {"not_after": datetime(2020, 1, 1)}

    def serving(certificate, sent=None, more=b""):
        blobs = [certificate.private_key_pem, *certificate.cert_chain_pems[:sent]]
        (path := tmp_path / "server.pem").write_bytes(b"".join(blob.bytes() for blob in blobs) + more)
        (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(path)
        return web.site({"/": page()}, host="127.0.0.1", tls=context).url

    good = issuer.issue_cert("127.0.0.1")
    omitting = [serving(good, 1), serving(good, 1, root.create_child_ca().cert_pem.bytes())]
    bad = [
        *(serving(issuer.issue_cert("127.0.0.1", **past), sent) for sent in (1, None)),
        *(serving(issuer.issue_cert("other.test"), sent) for sent in (1, None)),
        serving(unknown_root.create_child_ca().issue_cert("127.0.0.1")),
        serving(trustme.LeafCert(unknown_root.private_key_pem.bytes(), unknown_root.cert_pem.bytes(), [])),
    ]
    site = web.site({"/": page(serving(good), *omitting, *bad, "/hop"), "/hop": redirect(omitting[0])})
    lake.crawl(site, check_external=True, ca_bundle=bundle, retries=0)
    unverified = dict(lake.sql("select target_url, why from unverified_links"))
    assert set(unverified) == {*omitting, site / "hop"}
    assert all(why.endswith("sends no intermediate certificate") for why in unverified.values())
    assert set(lake.column("select target_url from broken_links")) == set(bad)


def test_with_credentials_no_link_logs_out_and_a_lost_login_is_warned_of(web, lake):
    exits = ["/logout", "/users/sign_out", "/wp-login.php?action=logout&n=1", "/Account/LogOff.aspx"]
    exits += ["/my-account/customer-logout/?n=1", "/index.php?title=Special:UserLogout", "/logout_all", "/doLogout.do"]
    texts = {"/bye": "Log out", "/b1": "Sign out of your account", "/b2": "Log out (ann)", "/b3": "« Se déconnecter"}
    near_misses = {"/how-to-logout": "How to log out", "/logout-guide": "Logout guide", "/catalog-out": "Sign outlet"}
    members = [f"/m/{n}" for n in range(7)]
    site = web.site({path: redirect(f"/login?next={path}") for path in members})
    named = "".join(f"<a href={path}>{text}</a>" for path, text in (texts | near_misses).items())
    site["/"] = Reply(page(*exits, *members).body + named)
    summary = lake.crawl(site, header="Cookie: a=1").summary
    assert {path for path, state in lake.states(site).items() if state == "excluded"} == {*exits, *texts}
    assert f"7 of the 18 URLs of {site.host} redirect to {site / 'login'}" in str(summary)
    lake.crawl(site, header="Cookie: a=1", include="logout$")
    assert "/logout" in site.requested


def test_a_recrawl_does_not_revalidate_an_answer_that_varies_by_a_changed_header(web, lake):
    varies = {
        "/agent": "Accept-Encoding, User-Agent",
        "/language": "accept-language",
        "/all": "*",
        "/": "Accept-Encoding",
    }
    body = page(*varies).body
    site = web.site({path: cached(Reply(body, headers=HTML | {"Vary": vary})) for path, vary in varies.items()})

    def revalidated(**settings):
        return {
            url.removeprefix(site.origin)
            for url in lake.crawl(site, **settings).column("select url from pages where not_modified")
        }

    lake.crawl(site)
    assert revalidated(header="Accept-Language: de") == {"/", "/agent"}
    assert revalidated(user_agent="other/1") == {"/"}
