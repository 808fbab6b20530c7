"""A picture of a whole page, which only Chromium can draw."""

import math
import time
from base64 import b64decode

from crawler_project.browsers.cdp import CdpSession
from crawler_project.browsers.rendering import Screenshot
from crawler_project.browsers.traffic import RequestTracker
from crawler_project.browsers.waiting import call_page

MAX_HEIGHT = 16_384
"""Pixels. Chromium cannot draw a taller picture reliably, and many viewers cannot show one."""
MAX_WIDTH = 4096


async def take_screenshot(
    session: CdpSession, traffic: RequestTracker, max_wait: float
) -> Screenshot:
    """Waits up to ``max_wait`` seconds for pictures and fonts."""
    deadline = time.monotonic() + max_wait
    is_loaded = await call_page(session, "revealAll", maxHeight=MAX_HEIGHT, budget=max_wait * 1000)
    # A style sheet's pictures show only in the requests.
    while traffic.pictures and (left := deadline - time.monotonic()) > 0:
        await traffic.next_end(min(0.05, left))
    problems = []
    if traffic.pictures or not is_loaded:
        problems.append(f"some pictures or fonts took over {max_wait:g} s (browsers.max_wait)")
    size = (await session.send("Page.getLayoutMetrics"))["cssContentSize"]
    width, height = math.ceil(size["width"]), math.ceil(size["height"])
    clip = {"width": min(width, MAX_WIDTH), "height": min(height, MAX_HEIGHT)}
    if width > MAX_WIDTH or height > MAX_HEIGHT:
        cut = f"{clip['width']} x {clip['height']}"
        problems.append(f"the page has {width} x {height} pixels, and was cut to {cut}")
    clip |= {"x": 0, "y": 0, "scale": 1}
    reply = await session.send("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
    return Screenshot(b64decode(reply["data"]), "; ".join(problems) or None)
