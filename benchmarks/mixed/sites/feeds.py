"""A list that grows as the reader scrolls, and has an end."""

from benchmarks.mixed.hosts import Host
from benchmarks.mixed.prose import listing

_PARTS = 3


def feed(host: Host, path: str) -> tuple[str, list[str]]:
    """Serves the later parts. Returns the first part's HTML, and phrases from every part."""
    parts = [listing(f"{host.name}{path}/{number}", 12) for number in range(_PARTS)]
    for number, part in enumerate(parts[1:], 2):
        following = f"{path}/{number + 1}" if number < _PARTS else None
        host.api(f"{path}/{number}", {"items": part.items, "next": following})
    return parts[0].html, [phrase for part in parts for phrase in part.phrases]
