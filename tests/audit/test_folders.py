from support.lakes import Crawled
from support.written import write_lake


def test_a_folder_has_all_that_lies_under_it(tmp_path):
    pages = [
        ("", 200, "en", 5),
        ("a?next=/de/x", 200, None, 7),
        ("de/", 200, "de", 10),
        ("de/mod/a", 200, "en", 20),
        ("de/mod/deep/b", 200, "en", 60),
        ("de/gone", 404, "fr", 1),
    ]
    rows = [
        {
            "url": f"http://a.test/{path}",
            "host": "a.test",
            "kind": "html",
            "status": status,
            "lang": lang,
            "word_count": words,
        }
        for path, status, lang, words in pages
    ]
    write_lake(tmp_path, pages=rows, page_ranks=[{"url": row["url"], "pagerank": 0.25} for row in rows[1:5]])
    assert Crawled(tmp_path).sql("select * exclude (host) from folders") == [
        ("/", 2, 0, ["en"], 6, 0.25, 1, {"en": 1}),
        ("/de/", 4, 0.25, ["en", "de"], 20, 0.75, 1, {"de": 1, "en": 2}),
        ("/de/mod/", 2, 0, ["en"], 40, 0.5, 2, {"en": 2}),
    ]
