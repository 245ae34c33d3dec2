"""How a run reaches the web. The flow decides this once, so that all fetchers agree, whatever their environment."""

from collections.abc import Collection
from dataclasses import dataclass, field

from linklake.credentials import Credentials
from linklake.fetch.certificates import Authorities, read_authorities
from linklake.fetch.guard import Guard
from linklake.fetch.proxies import Proxies
from linklake.inputs.site_lists import SiteList
from linklake.settings import Settings
from linklake.urls.normalize import origin_of


@dataclass
class Access:
    credentials: Credentials
    proxies: Proxies
    guard: Guard
    seed_origins: set[str]
    authorities: Authorities = field(repr=False)

    @classmethod
    def for_seeds(
        cls,
        seeds: Collection[str],
        settings: Settings,
        credentials: Credentials,
        trusted: Collection[str] | None = None,
    ) -> "Access":
        """Only a seed that is `trusted`, as all are by default, gets the secret headers or opens a private network."""
        trusted = seeds if trusted is None else trusted
        proxies, guard = Proxies(credentials), Guard(is_on=False)
        if not settings.allow_private:
            guard = Guard.for_seeds(trusted, SiteList.read(settings.allow_list), proxies)
        origins = set(map(origin_of, seeds)).intersection(map(origin_of, trusted))
        return cls(credentials, proxies, guard, origins, read_authorities(settings.ca_bundle))

    def secret_headers(self, url: str) -> dict[str, str]:
        """Secrets belong to a seed's origin. They survive an upgrade from http to https on the default ports."""
        origins = [origin := origin_of(url)]
        if origin.startswith("https:") and not origin.rpartition(":")[2].isdigit():
            origins.append("http" + origin.removeprefix("https"))
        login = next(filter(None, map(self.credentials.logins.get, origins)), None)
        headers = {"Authorization": login} if login else {}
        return headers if self.seed_origins.isdisjoint(origins) else headers | self.credentials.headers
