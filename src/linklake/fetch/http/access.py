"""How a run reaches the web. The flow decides this once, so that all fetchers agree, whatever their environment."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

from linklake.credentials import Credentials
from linklake.fetch.http.certificates import Authorities, read_authorities
from linklake.fetch.http.guard import Guard
from linklake.fetch.http.proxies import Proxies
from linklake.inputs.site_lists import SiteList
from linklake.settings import Settings
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of, origin_of

MOST_PRIVATE_SEEDS = 1000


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
        bare: Collection[str] = (),
    ) -> "Access":
        """Only a seed that is `trusted`, as all are by default, gets the secret headers or opens a private network."""
        trusted = seeds if trusted is None else trusted
        proxies, guard = Proxies(credentials), Guard(is_on=False)
        if not settings.allow_private:
            allowed, named = SiteList.read(settings.allow_list), trusted
            if settings.only_census:  # whose names would else all be looked up before the first request
                named = list(islice(trusted, MOST_PRIVATE_SEEDS))
            guard = Guard.for_seeds(named, allowed, proxies, allowed.bare.union(bare).intersection(named))
        origins = set(map(origin_of, seeds)).intersection(map(origin_of, trusted))
        return cls(credentials, proxies, guard, origins, read_authorities(settings.ca_bundle))

    def secret_headers(self, url: str, initiator: str | None = None) -> dict[str, str]:
        """A script gets to use only those that its own origin is sent too, and only on its own site."""
        if initiator is None:
            return self._secrets_of(url)
        shared = self._secrets_of(initiator).items() if is_same_site(url, initiator) else ()
        return {name: value for name, value in self._secrets_of(url).items() if (name, value) in shared}

    def _secrets_of(self, url: str) -> dict[str, str]:
        """Secrets belong to a seed's origin. They survive an upgrade from http to https on the default ports."""
        origins = [origin := origin_of(url)]
        if origin.startswith("https:") and not origin.rpartition(":")[2].isdigit():
            origins.append("http" + origin.removeprefix("https"))
        login = next(filter(None, map(self.credentials.logins.get, origins)), None)
        headers = {"Authorization": login} if login else {}
        return headers if self.seed_origins.isdisjoint(origins) else headers | self.credentials.headers


def is_same_site(url: str, initiator: str) -> bool:
    return bool(initiator) and domain_of(host_of(url)) == domain_of(host_of(initiator))
