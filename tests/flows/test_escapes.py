"""The case of a percent escape makes no difference."""

from support.web import page, redirect


def test_both_cases_are_one_url_and_a_server_may_insist_on_its_own(web, lake):
    site = web.site({
        "/": page("/caf%c3%a9", "/caf%C3%a9", "/moved", "/%d0%b0"),
        "/caf%C3%A9": page(head='<link rel=canonical href="/caf%c3%a9">'),
        "/moved": redirect("/caf%c3%a9"),
        "/%D0%B0": redirect("/%d0%b0"),
        "/%d0%b0": page(),
    })  # fmt: skip
    assert lake.crawl(site).summary.statuses == {"ok": 3, "redirected": 1}
    assert lake.column("select url from pages where url = canonical_url") == [site / "caf%C3%A9"]
