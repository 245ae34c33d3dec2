import pytest
import pytz

from linklake import UsageError
from linklake.urls.domains import _suffix_list, domain_of, is_under, read_suffix


def test_every_countrys_suffix_is_accepted_and_has_domains():
    for code in map(str.lower, [*pytz.country_names, "uk", "eu", "su", "ac"]):
        assert read_suffix(f".{code.upper()}") == code
        assert is_under(host := f"www.someone.com.{code}", code)
        assert domain_of(host) in (f"someone.com.{code}", f"com.{code}")


def test_every_rule_of_the_list_is_accepted():
    for rule in _suffix_list().tlds:
        if not rule.startswith("!"):
            assert read_suffix(rule).count(".") == rule.removeprefix("*.").count(".")


@pytest.mark.parametrize("text", ["", ".", "example.com", "example.se", "a.co.ck", "www.ck", "r w", "http://rw", "12"])
def test_what_is_no_suffix_is_refused(text):
    with pytest.raises(UsageError, match="no public suffix"):
        read_suffix(text)
