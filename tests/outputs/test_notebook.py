"""What a notebook's cell shows. tests/test_notebooks.py runs the notebooks themselves."""

import pytest

from linklake.outputs.report import notebook as show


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
