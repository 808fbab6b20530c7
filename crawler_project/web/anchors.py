"""Whether a link's fragment names a place on its page."""

from collections.abc import Container
from urllib.parse import unquote


def is_broken_anchor(fragment: str, anchors: Container[str] | None) -> bool:
    """Whether a browser would find nothing to scroll to. ``fragment`` is as written, without ``#``.

    ``anchors`` has the target's ids and ``a`` names, and is ``None`` if they are not known.
    """
    name = fragment.partition(":~:")[0]
    if anchors is None or not name or name[0] in "/!":
        return False
    decoded = unquote(name)
    # Forges prefix the ids of rendered Markdown, and scroll there by script.
    spellings = name, decoded, f"user-content-{decoded}"
    return decoded.lower() != "top" and not any(one in anchors for one in spellings)
