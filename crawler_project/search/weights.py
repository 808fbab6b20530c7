"""What links say of a page, whatever the query."""

_CHARACTERS_PER_LINK = 300
"""A page with a link for every so many characters is taken to be half a list."""


def is_site_wide(count: int, size: int) -> bool:
    """Whether what so many of the pages share is their menu. Two pages may share a subject."""
    return count > max(2, size / 2)


def weight_of(rank: float, links: int, length: int) -> float:
    """For a page with this link rank, so many links besides its menu, and text of this length."""
    # Bounded, or the home page would win on any word in its menu.
    authority = 0.8 + 0.4 * rank / (rank + 1)
    # An index or a table of contents names every subject, and explains none.
    listing = links / (links + length / _CHARACTERS_PER_LINK) if length else 0
    return authority * (1 - listing / 2)
