"""`export --format markdown`."""

import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from linklake.outputs.markdown_files import file_name, front_matter
from support.processes import cli
from support.written import write_lake


@settings(deadline=None, derandomize=True)
@given(st.text(min_size=1) | st.text("\"'\\\n-:# \x85\u2028\x7f!&*😀", min_size=1))
def test_any_title_reads_back_from_the_front_matter(title):
    _, fields, rest = re.split(r"(?m)^---\n", front_matter({"title": title, "lang": None}))
    assert (yaml.safe_load(fields), rest) == ({"title": title}, "")


def test_file_names_are_safe_and_distinct():
    paths = [
        "",
        "a",
        "A",
        "a/",
        "a?b",
        "a/b",
        "..%2F..%2Fx",
        "%00%0A",
        "CON",
        "%E6%B8%AF" * 900,
        "%E6%B8%AF" * 901,
        "%FF",
    ]
    names = {file_name(f"http://a.test:81/{path}").lower() for path in paths}
    assert len(names) == len(paths)
    assert all(re.fullmatch(r"a-test-81[\w-]+\.md", name) and len(name.encode()) < 130 for name in names)


def lake_of(path, **opt_outs):
    path.mkdir()
    pages = [
        {
            "url": f"http://a.test/{name}",
            "status": 404 if name == "gone" else 200,
            "kind": "html",
            "truncated": False,
            "title": name,
        }
        | {"content_hash": name, "text_hash": name, "opt_outs": each}
        for name, each in opt_outs.items()
    ]
    contents = [
        {"content_hash": name, "base_url": page["url"], "main_text": name, "markdown": f"# {name}" * (name != "empty")}
        for name, page in zip(opt_outs, pages, strict=True)
    ]
    return write_lake(path, pages=pages, contents=contents).path


def test_each_document_is_a_file_unless_it_opted_out(tmp_path):
    lake, out = lake_of(tmp_path / "lake", oar=[], pot=["noai"], empty=[]), tmp_path / "out"
    export = ("export", "--format", "markdown", "--out", out, "--lake", lake)
    cli(*export, "--include-opted-out")
    assert 'opt_outs: ["noai"]' in (out / file_name("http://a.test/pot")).read_text()

    own = out / "notes-0123456789ab.md"
    own.write_text("mine")
    said = cli(*export).stderr
    assert "Left out 1 document that opted out" in said
    assert "Left out 1 document without text" in said
    assert {path.name: path.read_text() for path in out.iterdir()} == {
        file_name("http://a.test/oar"): '---\nurl: "http://a.test/oar"\ntitle: "oar"\n---\n\n# oar\n',
        own.name: "mine",
    }


def test_an_earlier_file_is_deleted_only_if_its_page_was_seen_to_be_gone(tmp_path):
    lake, out = lake_of(tmp_path / "lake", oar=[], gone=[], empty=[]), tmp_path / "out"
    out.mkdir()
    kept = [file_name(url) for url in ("http://a.test/not-crawled", "http://a.test/empty", "http://b.test/")]
    for name in [*kept, file_name("http://a.test/gone")]:
        (out / name).write_text("earlier")
    assert "Deleted 1 file" in cli("export", "--format", "markdown", "--out", out, "--lake", lake).stderr
    assert {path.name for path in out.iterdir()} == {*kept, file_name("http://a.test/oar")}


@pytest.mark.parametrize(("out", "advice"), [("out", "extract --content"), ("lake/lake.json", "is a file")])
def test_what_cannot_be_exported_gets_advice(tmp_path, out, advice):
    lake = lake_of(tmp_path / "lake")
    assert advice in cli("export", "--format", "markdown", "--out", tmp_path / out, "--lake", lake, status=2).stderr
    assert not (tmp_path / "out").exists()
