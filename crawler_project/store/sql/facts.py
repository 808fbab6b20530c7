"""A page's facts as the table ``facts`` has them: a JSON array, compressed."""

import json
import sys

from crawler_project.web.facts import PageFacts, RedirectHop, ScriptGap

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def pack_facts(facts: PageFacts) -> bytes:
    return zstd.compress(json.dumps(facts, separators=(",", ":")).encode(), 1)


def unpack_facts(data: bytes) -> PageFacts:
    facts = PageFacts(*json.loads(zstd.decompress(data)))
    return facts._replace(
        redirects=[RedirectHop(*hop) for hop in facts.redirects],
        script_gap=facts.script_gap and ScriptGap(*facts.script_gap),
    )
