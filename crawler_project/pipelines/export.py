"""The last item pipeline. Outputs are written from the store, so it hands records to that."""

import json
from typing import Any

from scrapy.utils.serialize import ScrapyJSONEncoder

from crawler_project.frontier.visit import Visit

_ENCODER = ScrapyJSONEncoder(ensure_ascii=False)


class ExportPipeline:
    def process_item(self, item: Any) -> Any:
        Visit.current().result.records.append(serialise(item))
        return item


def serialise(item: Any) -> str:
    text = _ENCODER.encode(item)
    try:
        text.encode()
    except UnicodeEncodeError:  # Half a surrogate pair, which JSON can hold only as an escape.
        return json.dumps(json.loads(text))
    return text
