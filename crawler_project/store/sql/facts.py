"""A page's facts as the table ``facts`` has them: a JSON array, compressed."""

import json
import sys

from pydantic_core import to_json

from crawler_project.web.facts import PageFacts, RedirectHop, ScriptGap

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# To set one up takes longer than to compress a page's facts. It has its own lock.
_COMPRESSOR = zstd.ZstdCompressor(1)


def pack_facts(facts: PageFacts) -> bytes:
    return _COMPRESSOR.compress(to_json(facts), _COMPRESSOR.FLUSH_FRAME)


def unpack_facts(data: bytes) -> PageFacts:
    facts = PageFacts(*json.loads(zstd.decompress(data)))
    return facts._replace(
        redirects=[RedirectHop(*hop) for hop in facts.redirects],
        script_gap=facts.script_gap and ScriptGap(*facts.script_gap),
    )
