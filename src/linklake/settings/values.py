"""The types of the settings' values: what a user may write, and the error for anything else."""

import os
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema

from linklake.location import Location, read_location
from linklake.settings.selectors import read_selectors

TIME_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
SIZE_UNITS = {"b": 1, "kb": 1000, "mb": 10**6, "kib": 2**10, "mib": 2**20}
NUMBER = r"\d*\.?\d+"


def _units(factors: Mapping[str, int], examples: str) -> BeforeValidator:
    def convert(value: object) -> object:
        if not isinstance(value, str):
            return value
        match = re.fullmatch(rf"\s*(-?{NUMBER})\s*([a-z]*)\s*", value.lower())
        if not match or match[2] not in factors:
            raise ValueError(f"write it as {examples}")
        return float(Decimal(match[1]) * factors[match[2]])  # in floats, 4.1MB is no whole number of bytes

    return BeforeValidator(convert)


def _regex(value: str) -> str:
    try:
        re.compile(value)
    except re.error as error:
        fix = "put \\ before a literal ( [ * + ?, and write *.pdf as \\.pdf$"
        raise ValueError(f"not a regular expression ({error}); {fix}") from None
    return value


def _selector(value: str) -> str:
    import soupsieve  # slow to import, and few crawls need it

    try:
        for selector in read_selectors(value):
            soupsieve.compile(selector.css)
    except (soupsieve.SelectorSyntaxError, NotImplementedError):
        raise ValueError("not a CSS selector; write one such as price=span.price or image=img::attr(src)") from None
    return value


def _elements(value: str) -> str:
    import turbohtml

    try:
        turbohtml.parse("").select(value)
    except ValueError:
        raise ValueError("not a CSS selector of elements; write one such as .ads or #sidebar") from None
    return value


def _media_type(value: str) -> str:
    if not re.fullmatch(r"[\w.+-]+/([\w.+-]+|\*)|\*/\*", value := value.strip().lower()):
        raise ValueError("not a media type; write one such as application/pdf or text/*")
    return value


def _agent(value: str) -> str:
    if not re.fullmatch(r"[a-z0-9_-]+", token := value.strip().lower().partition("/")[0]):
        raise ValueError("not a name that robots.txt can give; write one word, such as GPTBot")
    return token


def _parameter(value: str) -> str:
    if not re.fullmatch(r"[^=&?#,]+", name := value.strip()):
        raise ValueError(
            "not the name of one query parameter; write one such as sort or 'filter_*', and repeat the flag"
        )
    return name


def _named(value: object) -> object:
    """Turn the command line's NAME=CSS into the table that a config file holds."""
    pairs = [value] if isinstance(value, str) else value
    if not isinstance(pairs, list):
        return value
    if not all(re.match(r"[\w-]+=", str(pair)) for pair in pairs):
        raise ValueError("write it as NAME=CSS, such as price=span.price")
    return dict(pair.split("=", 1) for pair in pairs)


def _header_value(value: str) -> str:
    if not (value.strip() and value.isascii() and value.isprintable()):
        raise ValueError("use one line of printable ASCII")
    return value.strip()


def _languages(value: object) -> object:
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list):
        return value
    codes = re.findall(r"[^\s,]+", ",".join(map(str, entries)).lower())
    if not all(re.fullmatch("[a-z]{2}", code) for code in codes):
        raise ValueError("use ISO 639-1 codes, such as de,fr")
    return codes


def _scheduler(value: str) -> str:
    match = re.fullmatch(r"\s*(?:(tcp|tls)://)?([\w.-]+|\[[\da-fA-F:]+\])(?::(\d{1,5}))?/?\s*", value)
    if not match or int(match[3] or 0) > 65535:
        raise ValueError("write it as tcp://HOST:8786")
    return f"{match[1] or 'tcp'}://{match[2]}:{match[3] or 8786}"


def _location(value: object) -> Location:
    if not isinstance(value, str | os.PathLike):
        raise ValueError("give a folder, or s3://BUCKET/PREFIX")
    return read_location(value)


def _existing(path: Path) -> Path:
    if not path.expanduser().is_file():
        raise ValueError("no such file; check the path")
    return path.expanduser().absolute()


NoneWord = BeforeValidator(lambda value: None if str(value).strip().lower() == "none" else value)
OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) or callable(value) else value)
Seconds = Annotated[
    float,
    Field(ge=0, le=10**9),
    _units({"": 1} | TIME_UNITS, "seconds, or as 10m, 2h or 7d"),
]
Bytes = Annotated[
    int,
    Field(gt=0, le=10**9),
    _units({"": 1} | SIZE_UNITS, "bytes, or as 500kB or 10MB"),
]
Count = Annotated[int, Field(ge=1, le=10**15)]
Limit = Annotated[Count | None, NoneWord]
Depth = Annotated[Annotated[int, Field(ge=0, le=10**9)] | None, NoneWord]
Patterns = Annotated[list[Annotated[str, AfterValidator(_regex)]], OneOrMany]
Selectors = Annotated[dict[str, Annotated[str, AfterValidator(_selector)]], BeforeValidator(_named)]
Elements = Annotated[list[Annotated[str, AfterValidator(_elements)]], OneOrMany]
MediaTypes = Annotated[list[Annotated[str, AfterValidator(_media_type)]], OneOrMany]
Agents = Annotated[list[Annotated[str, AfterValidator(_agent)]], OneOrMany]
ParameterNames = Annotated[list[Annotated[str, AfterValidator(_parameter)]], OneOrMany]
HeaderValue = Annotated[str, AfterValidator(_header_value)]
File = Annotated[Path, AfterValidator(_existing)]
LakeLocation = Annotated[Location, PlainValidator(_location), WithJsonSchema({"type": "string"})]
TimeLimit = Annotated[Seconds | None, NoneWord]
Rate = Annotated[Annotated[float, Field(gt=0)] | None, NoneWord]
DaskAddress = Annotated[Annotated[str, AfterValidator(_scheduler)] | None, NoneWord]
Languages = Annotated[list[str], BeforeValidator(_languages)]
