"""The settings. Each is declared once, in model.py."""

from linklake.settings.model import (
    CensusSettings,
    CheckSettings,
    DiscoverSettings,
    MonitorSettings,
    Settings,
    flag,
    preset,
)
from linklake.settings.user_agents import PRODUCT_TOKEN, product_token
from linklake.settings.values import (
    Bytes,
    Count,
    Depth,
    File,
    HeaderValue,
    Limit,
    NoneWord,
    OneOrMany,
    Patterns,
    Seconds,
    Selectors,
)

__all__ = [
    "PRODUCT_TOKEN",
    "Bytes",
    "CensusSettings",
    "CheckSettings",
    "Count",
    "Depth",
    "DiscoverSettings",
    "File",
    "HeaderValue",
    "Limit",
    "MonitorSettings",
    "NoneWord",
    "OneOrMany",
    "Patterns",
    "Seconds",
    "Selectors",
    "Settings",
    "flag",
    "preset",
    "product_token",
]
