"""Scrapy's XML, well-formed whatever a page or a field's name holds."""

import re
from typing import Any

from scrapy.exporters import XmlItemExporter

from crawler_project.exporters.xml_text import legal

_LETTERS = "A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u3001-\ud7ff"
_NOT_IN_NAME = re.compile(rf"[^{_LETTERS}0-9.-]|^(?![{_LETTERS}])")


class XmlExporter(XmlItemExporter):
    def _export_xml_field(self, name: str, serialized_value: Any, depth: int) -> None:
        value = legal(serialized_value) if isinstance(serialized_value, str) else serialized_value
        super()._export_xml_field(_NOT_IN_NAME.sub("_", name), value, depth)
