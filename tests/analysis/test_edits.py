"""The edits between two versions of a page, without a crawl."""

import base64
import random
import uuid
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklake.analysis.changes.edits import FACTS, Item, Version, edits_between
from linklake.analysis.changes.marks import as_text, marked
from linklake.analysis.changes.noise import noise_of, noise_of_urls

NOISE = [
    ("Served at 09:59:58", "Served at 10:00:03"),
    ("It is 9:41 AM", "It is 12:05 PM"),
    ("Last updated on Sep 30, 2026.", "Last updated on Oct 01, 2026."),
    ("Dec. 31, 2026, 11:59 p.m.", "Jan. 1, 2027, 12:01 a.m."),
    ("Thu, 31 Dec 2026 07:24:34 GMT", "Fri, 01 Jan 2027 07:24:35 GMT"),
    ("Today is Monday, 5 October 2026", "Today is Tuesday, 6 October 2026"),
    ("Stand: 30. September 2026", "Stand: 1. Oktober 2026"),
    ("Le 28 février 2026", "Le 1 mars 2026"),
    ("Stand: 30.09.2026", "Stand: 01.10.2026"),
    ("2026-09-30T23:59:59.123456+00:00", "2026-10-01T00:00:01.9+00:00"),
    ("The shop is open. Server time 12:00:01", "The shop is open. Server time 12:00:02"),
    ("Posted 59 minutes ago by Ann", "Posted 1 hour, 2 minutes ago by Ann"),
    ("Powered by Datasette · Queries took 1.234ms", "Powered by Datasette · Queries took 12.05ms"),
    ("Page generated in 0.013 seconds", "Page generated in 0.2 seconds"),
    ("t=1798701874", "t=1798701999"),
    ("© 2019-2026 Lakeside", "© 2019-2027 Lakeside"),
    ("Request id: 8f3a9c01d2e4", "Request id: 17bb05e9a6cd"),
    ("Your code (a1b2c3d4) at 10:00:00", "Your code (90817263) at 10:00:07"),
    ("1,999 views", "2,004 views"),
    ("You are visitor 99", "You are visitor 104"),
    ("5 users and 20 guests online", "6 users and 9 guests online"),
    ("Mittwoch, 30. Dezember 2026", "Donnerstag, 31. Dezember 2026"),
    ("jeudi 31 décembre 2026", "vendredi 1 janvier 2027"),
    ("Wydrukowano 12/01/2026 09:41", "Wydrukowano 01/01/2027 10:00"),
    ("Lakeside, 09:00", "Lakeside, 18:30"),
    ("The time is 10:00", "The time is 10:15"),
    ("Aktualisiert um 10:00", "Aktualisiert um 11:00"),
    ("vor einer Stunde", "vor 2 Wochen"),
    ("3 ore fa", "2 giorni fa"),
]
EDITS = [
    ("Free shipping over $50", "Free shipping over $100"),
    ("Price: 10", "Price: 12"),
    ("Open from 09:00", "Open from 10:00"),
    ("Mon to Fri 9:00\u201317:00", "Mon to Fri 9:00\u201316:00"),
    ("The deadline is 3 March 2027", "The deadline is 10 March 2027"),
    ("Python 3.11.2", "Python 3.11.3"),
    ("Call 0301234567", "Call 0409876543"),
    ("IBAN DE89370400440532013000", "IBAN DE02120300000000202051"),
    ("SHA-256: 8f3a9c01d2e48f3a9c01", "SHA-256: 17bb05e9a6cd17bb05e9"),
    ("See https://pay.test/acct_1A2b3C4d", "See https://pay.test/acct_9Z8y7X6w"),
    ("The XR2000AB is here", "The XR3000AB is here"),
    ("Latency: 5 ms", "Latency: 9 ms"),
    ("Sold to Anderson", "Sold to Whitaker"),
    ("$10 as of 2026-10-01", "$12 as of 2026-10-02"),
    ("3 left, 120 views", "2 left, 125 views"),
    ("Revenue 1200000", "Revenue 3456789"),
    ("The score was 2:1", "The score was 3:1"),
    ("3 markets", "4 markets"),
    ("Only 20 EUR 2026", "Only 30 EUR 2026"),
    ("Price: 12 per 2000 units", "Price: 15 per 2000 units"),
    ("Deadline: 2027-03-01 23:59:59", "Deadline: 2027-04-01 23:59:59"),
    ("Call 2025550143", "Call 2125550199"),
    ("Apply by March 1, 2027", "Apply by April 1, 2027"),
    ("A ratio of 1:50", "A ratio of 1:75"),
    ("Anmeldeschluss: 3. März 2027", "Anmeldeschluss: 10. März 2027"),
    ("Mariage le 30 décembre 2026", "Mariage le 2 juillet 2027"),
    ("締切 2027年1月5日", "締切 2027年1月12日"),
    ("Срок: 31.02.2027", "Срок: 00.00.2027"),
    ("Bankverbindung DE89370400440532013000", "Bankverbindung DE02120300000000202051"),
    ("10,000 visits a month", "25,000 visits a month"),
    ("Sea views: 2 rooms for 120", "Sea views: 2 rooms for 150"),
    ("120 views, price: 10", "120 views, price: 12"),
]


@pytest.mark.parametrize(("before", "after"), NOISE + EDITS)
def test_noise_is_told_from_an_edit(before, after):
    assert (noise_of(before, after, date(2026, 12, 31)) is not None) == ((before, after) in NOISE)


@pytest.mark.parametrize(
    "token",
    [
        lambda bits: f"{bits.getrandbits(48):012x}",
        lambda bits: str(uuid.UUID(int=bits.getrandbits(128), version=4)),
        lambda bits: base64.urlsafe_b64encode(bits.randbytes(18)).decode(),
        lambda bits: base64.b64encode(bits.randbytes(16)).decode(),
    ],
)
def test_random_tokens_are_noise(token):
    bits = random.Random(0)
    assert {noise_of(f"Trace: {token(bits)}.", f"Trace: {token(bits)}.") for _ in range(500)} == {"token"}


@pytest.mark.parametrize(
    ("before", "after", "is_internal", "is_noise"),
    [
        ("/a?csrf=8f3a9c01d2e4&p=1", "/a?csrf=17bb05e9a6cd&p=1", True, True),
        ("/a?x=8f3a9c01d2e4", "/a?x=17bb05e9a6cd", True, True),
        ("/a?_=1798701874123", "/a?_=1798701999456", False, True),
        ("/a?csrf=8f3a9c01d2e4&p=1", "/a?csrf=17bb05e9a6cd&p=2", True, False),
        ("/pay?button=8F3A9C01D2E4", "/pay?button=17BB05E9A6CD", False, False),
        ("/pay/8f3a9c01d2e4", "/pay/17bb05e9a6cd", True, False),
        ("/item?id=8f3a9c01d2e4", "/item?id=17bb05e9a6cd", True, False),
        ("/topic?t=123456", "/topic?t=654321", True, False),
        ("/shops?state=new-york", "/shops?state=new-mexico", True, False),
    ],
)
def test_only_a_querys_tokens_are_noise_in_a_url(before, after, is_internal, is_noise):
    assert bool(noise_of_urls(before, after, is_internal)) == is_noise


def version(blocks=(), links=()):
    text, items = "\n".join(blocks), [Item("link", name, f"http://a.test/{path}") for name, path in links]
    facts = dict.fromkeys(FACTS) | {"status": "200"}
    return Version("http://a.test/", facts, "text/html", repr((text, items)), text, text, items=items)


def test_an_edited_block_is_paired_with_its_old_form_among_new_ones():
    old = ["Title", "We ship within three days to most countries.", "Price: 10", "Gone", "End"]
    new = ["Title", "Brand new", "We ship within five days to most countries.", "Also new", "Price: 12", "End"]
    assert {edit[2:4] for edit in edits_between(version(old), version(new))} == {
        ("Gone", None), (None, "Brand new"), (old[1], new[2]), (None, "Also new"), ("Price: 10", "Price: 12"),
    }  # fmt: skip


@pytest.mark.parametrize(
    ("label", "before", "after", "noise"),
    [
        ("Deadline", "3 March", "10 March", None),
        ("Opens", "09:00", "10:00", None),
        ("Checksum", "8f3a9c01d2e4", "17bb05e9a6cd", None),
        ("Phone", "2025550143", "2125550199", None),
        ("Request", "8f3a9c01d2e4", "17bb05e9a6cd", "token"),
        ("Last updated", "09:00", "10:00", "time"),
    ],
)
def test_a_bare_value_is_read_with_the_cell_before_it(label, before, after, noise):
    (edit,) = edits_between(version([label, before]), version([label, after]))
    assert edit.noise == noise


def test_two_prices_or_targets_that_trade_places_are_edits():
    old = version(["Basic", "$10", "Pro", "$20"], [("Pay", "a"), ("Cancel", "b"), ("Help", "c")])
    new = version(["Basic", "$20", "Pro", "$10"], [("Pay", "b"), ("Cancel", "a"), ("Support", "c")])
    edits = edits_between(old, new)
    assert [(e.name, e.before[-1], e.after[-1]) for e in edits if e.part == "link"] == [
        ("Pay", "a", "b"),
        ("Cancel", "b", "a"),
    ]
    assert {"$10", "$20"} & {edit.after for edit in edits if edit.part == "text"}


blocks = st.lists(st.text("ab1 2", min_size=1, max_size=6), max_size=12)


@given(blocks, blocks)
def test_the_edits_turn_the_old_blocks_into_the_new(old, new):
    edits = edits_between(version(old), version(new))
    before, after = ([block for edit in edits if (block := edit[side]) is not None] for side in (2, 3))
    assert sorted(old + after) == sorted(new + before)
    assert bool(edits) == (old != new)


def test_pages_that_are_too_large_to_align_still_give_their_edits():
    old = [f"row {number}" for number in range(30_000)]
    new = ["first", *old[1:15_000], "middle", *old[15_000:-1]]
    found = {block for edit in edits_between(version(old), version(new)) for block in edit[2:4]}
    assert found - {None} == {"row 0", "first", "middle", "row 29999"}


def test_a_long_block_is_shortened_around_its_marked_words():
    filler = "word " * 200
    old, new = marked(f"{filler}over $50 {filler}in May {filler}", f"{filler}over $100 {filler}in June too {filler}")
    assert [[text for text, is_changed in side if is_changed] for side in (old, new)] == [
        ["$50", "May"],
        ["$100", "June too"],
    ]
    assert "word over {$100} word" in as_text(new, "{", "}")
    assert as_text(new).count("…") == 3 and len(as_text(new)) < 300


def test_characters_are_marked_where_words_are_not_parted():
    assert as_text(marked("送料は五百円です", "送料は八百円です")[1], "{", "}") == "送料は{八}百円です"
