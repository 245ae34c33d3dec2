"""Which query parameters name no other page: click ids, session ids, and those that the user says."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote_plus

if TYPE_CHECKING:
    from linklake.settings import Settings

# Each belongs to one advertising, mail or analytics service. Plain words, such as `ref`, may mean something to a site.
TRACKING_NAMES = (
    "utm_*", "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "gad_campaignid", "srsltid", "_ga", "_gl",
    "fbclid", "igshid", "igsh", "mibextid", "msclkid", "twclid", "ttclid", "li_fat_id", "epik", "rdt_cid", "sccid",
    "yclid", "ysclid", "_openstat", "rb_clickid", "irclickid", "cjevent", "wickedid", "s_kwcid", "ef_id",
    "mc_cid", "mc_eid", "mkt_tok", "_kx", "vero_id", "vero_conv", "ml_subscriber", "ml_subscriber_hash",
    "ck_subscriber_id", "_branch_match_id", "_branch_referrer",
    "oly_anon_id", "oly_enc_id", "_hsenc", "_hsmi", "__hssc", "__hstc", "__hsfp", "hsctatracking", "hsa_*",
    "mtm_*", "pk_campaign", "pk_kwd", "pk_keyword", "pk_source", "pk_medium", "pk_content", "pk_cid",
)  # fmt: skip
# Names such as `sid` also stand for real ids, so under those only a long token counts.
SESSION = re.compile(
    r"(jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)="
    r"|(sid|sessid|session|session[_-]?id)=(?=.*[a-z])(?=.*\d)[a-z\d,-]{20,}$(?<!-[a-z\d]{12})",
    re.I,
)
FILE_KINDS = ("asset", "feed", "sitemap_file")


class Parameters(NamedTuple):
    """`dropped` and `kept` are names, in which * stands for any text."""

    keeps_session_ids: bool = False
    dropped: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: "Settings") -> "Parameters":
        return cls(not settings.traps, tuple(settings.drop_param), tuple(settings.keep_param))

    def for_link(self, kind: str) -> "Parameters":
        """What a user drops is about pages. An image or a sitemap may be nothing but its query."""
        return self._replace(dropped=()) if self.dropped and kind in FILE_KINDS else self

    def as_regexes(self) -> dict[str, str]:
        """For SQL. Session ids are told by their values too, and are left out."""
        return {"dropped": _regex((*TRACKING_NAMES, *self.dropped)), "kept": _regex(self.kept)}

    def drops(self, pair: str, is_internal: bool) -> bool:
        """`pair` is NAME=VALUE. On another site, a name that the user has dropped may mean something else."""
        name = unquote_plus(pair.partition("=")[0])
        if _is_among(name, self.kept):
            return False
        if _is_among(name, TRACKING_NAMES) or (is_internal and _is_among(name, self.dropped)):
            return True
        return not self.keeps_session_ids and SESSION.match(pair) is not None


DEFAULT = Parameters()


def _regex(names: Iterable[str]) -> str:
    """For Python and DuckDB alike. Brackets, as in filter[size], are part of a name."""
    return "|".join(".*".join(map(re.escape, unquote_plus(name).split("*"))) for name in names)


@lru_cache(maxsize=2_000)
def _is_among(name: str, names: tuple[str, ...]) -> bool:
    return bool(names) and _pattern(names).fullmatch(name) is not None


@lru_cache(maxsize=16)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(_regex(names), re.I | re.S)
