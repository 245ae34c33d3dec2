"""Which URLs may lead to a private address. A page must not be able to send the crawler into the user's network."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from linklake.fetch.http.proxies import Proxies
from linklake.inputs.site_lists import SiteList
from linklake.urls.addresses import is_private, private_names
from linklake.urls.normalize import host_of


@dataclass
class Guard:
    is_on: bool = True
    private_seeds: set[str] = field(default_factory=set)  # their hosts
    listed: SiteList = field(default_factory=SiteList)

    @classmethod
    def for_seeds(
        cls, seeds: Collection[str], allowed: SiteList, proxies: Proxies, bare: Iterable[str] = ()
    ) -> "Guard":
        """Whoever types a private address means that host; whoever types no other means the private network.

        Of the seeds that are `bare`, the host with www is meant too.
        """
        hosts = set(map(host_of, seeds))
        private = set(filter(is_private, hosts))
        private |= private_names({host_of(seed) for seed in seeds if not proxies.for_url(seed)} - private)
        if hosts and private == hosts:
            return cls(is_on=False)
        private |= private_names(
            {f"www.{host_of(url)}" for url in bare if not (proxies.for_url(url) or is_private(host_of(url)))}
        )
        # A list of public sites must not open the network to whoever controls their names.
        public = hosts - private
        listed = (url for url in allowed.urls if is_private(host_of(url)) or (private and host_of(url) not in public))
        return cls(True, private, SiteList(listed))

    def applies_to(self, url: str) -> bool:
        return self.is_on and host_of(url) not in self.private_seeds and not self.listed.entry_for(url)
