"""The set. Each module imitates a kind of site, and knows nothing of the crawler's rules."""

from benchmarks.mixed.hosts import Host
from benchmarks.mixed.sites import (
    api,
    apps,
    council,
    hydrated,
    manual,
    news,
    observatory,
    plain,
    walls,
)


def all_hosts() -> list[Host]:
    sites = (plain, manual, news, hydrated, council, apps, observatory, api, walls)
    return [host for site in sites for host in site.hosts()]
