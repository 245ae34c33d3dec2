"""What a notebook's cell shows. tests/test_notebooks.py runs the notebooks themselves."""

import duckdb
import pytest

from linklake import charts as show
from linklake.outputs.report.lifetime_chart import Lifetime, ended_shares


def drawn(chart):
    """The rows of all of a chart's layers."""
    return [row for rows in chart.to_dict(validate=False)["datasets"].values() for row in rows]


@pytest.mark.parametrize(
    ("values", "sentence"),
    [
        ([], "Nothing."),
        ([0, None], "Nothing."),
        ([1200], "The only host here is h0 (pages: 1,200)."),
        ([3, 3], "These are alike (pages: 3): h0, h1."),
    ],
)
def test_bars_with_nothing_to_compare_give_way_to_a_sentence(values, sentence):
    rows = [{"host": f"h{number}", "pages": value} for number, value in enumerate(values)]
    assert repr(show.bars(rows, "host", "pages", "Nothing.")) == sentence


def test_stacked_bars_lose_nothing_of_the_rarest_parts():
    rows = [{"folder": f"/{n % 2}/", "language": f"l{n}", "pages": 20 - n} for n in range(12)]
    values = drawn(show.stacked_bars(rows, "folder", "language", "pages", "Nothing."))
    assert sum(row["value"] for row in values) == sum(row["pages"] for row in rows)
    assert {row["part"] for row in values} == {*(f"l{n}" for n in range(9)), "other"}
    assert "l0: 20" in repr(show.stacked_bars(rows[:1], "folder", "language", "pages", "Nothing."))


def test_a_community_is_drawn_with_the_host_that_holds_it_together():
    edges = [{"source_host": hub, "target_host": f"{hub}{n}"} for hub in "ab" for n in range(20)]
    hosts = [{"host": edge["target_host"], "community": ord(edge["source_host"]), "pagerank": 0.02} for edge in edges]
    hosts += [{"host": hub, "community": ord(hub), "pagerank": 0.01} for hub in "abc"]
    rows = drawn(show.communities(hosts, edges))
    assert sorted(row["host"] for row in rows if "x2" in row) == ["a"] * 8 + ["b"] * 8
    assert "one community" in repr(show.communities(hosts[:20], edges))
    assert "no communities" in repr(show.communities(hosts[-1:], []))


def test_markup_stays_text():
    outputs = show.sentences("<b>"), show.table([{"url": "http://a.test/<b>", "<b>": "<b>"}], "Nothing.")
    assert [output._repr_html_().count("&lt;b&gt;") for output in outputs] == [1, 4]
    assert not any("<b>" in output._repr_html_() for output in outputs)


def ranking(*values):
    query = f"select 'h' || generate_subscripts(v, 1) as host, unnest(v) as pages from (select {list(values)} as v)"
    return show.rows(duckdb.connect(), query)


def note(chart):
    return chart.to_dict(validate=False).get("title", {}).get("text", "")


@pytest.mark.parametrize(
    ("values", "labels", "words"),
    [
        ([9, 5, 5], ["h1", "h2", "h3"], ""),
        ([9, 5, 5, 1], ["h1", "h2", "h3"], "Shown: the first 3 of 4 rows. Raise `top` for more."),
        ([9, 5, 5, 5], ["h1", "3 others, each"], ""),
        ([9, 8, 5, 5, 5, 1], ["h1", "h2", "3 others, each"], "Shown: the first 5 of 6 rows. Raise `top` for more."),
    ],
)
def test_bars_say_what_they_leave_out_and_pick_none_from_a_tie(values, labels, words):
    chart = show.bars(ranking(*values), "host", "pages", "Nothing.", top=3)
    assert ([bar["label"] for bar in drawn(chart)], note(chart)) == (labels, words)


def test_a_tie_for_the_first_place_is_a_sentence():
    sentence = repr(show.bars(ranking(5, 5, 5, 1), "host", "pages", "Nothing.", top=2))
    assert sentence.startswith("These are alike (pages: 5): h1, h2, h3. Shown: the first 3 of 4 rows.")


def test_a_table_says_what_it_leaves_out():
    rows = ranking(9, 5, 5, 5, 1)
    assert "Shown" not in show.table(rows, "Nothing.")._repr_html_()
    assert "the first 3 of 5 rows" in show.table(rows, "Nothing.", top=3)._repr_html_()
    ranked = show.table(rows, "Nothing.", top=3, ranked_by="pages")._repr_html_()
    assert ("h1" in ranked, "h2" in ranked, "The next 3 are alike in pages." in ranked) == (True, False, True)


def test_stacked_bars_say_what_they_leave_out():
    rows = [{**row, "language": "en"} for row in ranking(9, 7, 5, 5, 1)]
    chart = show.stacked_bars(rows, "host", "language", "pages", "Nothing.", top=3)
    assert [bar["label"] for bar in drawn(chart)] == ["h1", "h2"]
    assert ("2 of 5 hosts" in note(chart), "The next 2 have 5 each" in note(chart)) == (True, True)


def test_a_domain_graph_says_how_many_pairs_it_has():
    edges = [{"source_domain": f"s{n}", "target_domain": f"t{n}", "links": 1, "crawled": True} for n in range(40)]
    assert (note(show.domain_graph(edges[:5])), "of 40 pairs" in note(show.domain_graph(edges))) == ("", True)


def test_what_has_not_ended_counts_only_while_it_was_watched():
    lifetimes = [Lifetime(1, True, 2), Lifetime(2, False, 4), Lifetime(3, True, 1), Lifetime(4, False, 3)]
    ages, shares = zip(*ended_shares(lifetimes, step=1), strict=True)
    assert ages == (0, 1, 2, 3, 4)
    assert shares == pytest.approx([0, 0.2, 0.2, 1 - 0.8 * 3 / 4, 1 - 0.8 * 3 / 4])


def test_lifetimes_take_a_unit_that_fits_and_need_an_end():
    rows = [{"group": "links", "seconds": days * 86400, "has_ended": days < 10, "number": 1} for days in (5, 10)]
    chart = show.lifetimes(rows, "gone", "None has gone.")
    assert [(point["age"], point["share"]) for point in drawn(chart)] == [(0, 0), (5, 0.5), (10, 0.5)]
    assert repr(show.lifetimes(rows[1:], "gone", "None has gone.")) == "None has gone."
