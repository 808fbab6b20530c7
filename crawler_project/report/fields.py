"""How often each field of a job's records has a value, with samples."""

import json
from collections import Counter, defaultdict

from crawler_project.exporters.dataset.records import is_record, records
from crawler_project.report.bounds import shortened
from crawler_project.report.model import FieldFill, Listing
from crawler_project.store.interface import RecordReader

_MAX_FIELDS = 200
_MAX_COUNTED = 10_000
"""Another project's items may have data for keys."""
_SAMPLES = 3
_SAMPLE_LENGTH = 120


async def field_fills(store: RecordReader) -> Listing[FieldFill]:
    """Those of ``extracted``, or for another project's items their own."""
    count, filled = 0, Counter[str]()
    samples: dict[str, dict[str, None]] = defaultdict(dict)
    async for item in records(store):
        count += 1
        for name, value in (item["extracted"] if is_record(item) else item).items():
            if name not in filled and len(filled) == _MAX_COUNTED:
                continue
            has_value = value not in (None, "", [], {})
            filled[name] += has_value
            if has_value and len(samples[name]) < _SAMPLES:
                text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                samples[name][shortened(text, _SAMPLE_LENGTH)] = None
    shown = list(filled)[:_MAX_FIELDS]
    fills = (FieldFill(shortened(n), filled[n], count, tuple(samples[n])) for n in shown)
    return Listing(tuple(fills), len(filled))
