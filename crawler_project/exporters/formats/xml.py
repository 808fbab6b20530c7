"""Scrapy's XML, well-formed whatever a page or a field's name holds."""

import re
from typing import Any
from xml.sax.saxutils import XMLGenerator

from scrapy.exporters import XmlItemExporter

from crawler_project.exporters.xml_text import legal

_LETTERS = "A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u3001-\ud7ff"
_NOT_IN_NAME = re.compile(rf"[^{_LETTERS}0-9.-]|^(?![{_LETTERS}])")


class XmlExporter(XmlItemExporter):
    """Replaces the characters that XML forbids in names and in text."""

    def start_exporting(self) -> None:
        self.xg = _LegalXmlGenerator(self.stream, str(self.encoding))
        super().start_exporting()


class _LegalXmlGenerator(XMLGenerator):
    def startElement(self, name: str, attrs: Any) -> None:
        super().startElement(_NOT_IN_NAME.sub("_", name), attrs)

    def endElement(self, name: str) -> None:
        super().endElement(_NOT_IN_NAME.sub("_", name))

    def characters(self, content: str) -> None:
        super().characters(legal(content))
