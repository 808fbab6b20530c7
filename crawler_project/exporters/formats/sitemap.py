"""The XML sitemap of sitemaps.org."""

from crawler_project.exporters.dataset.sitemap_pages import SitemapPage
from crawler_project.exporters.sitemap_files import NAMESPACE, SitemapSyntax, write_parts
from crawler_project.exporters.target import ExportTarget
from crawler_project.exporters.xml_text import DECLARATION, escaped

_HEAD = f'{DECLARATION}<urlset xmlns="{NAMESPACE}" xmlns:xhtml="http://www.w3.org/1999/xhtml">\n'


async def write(target: ExportTarget) -> None:
    syntax = SitemapSyntax(lambda _: _HEAD, _url, "</urlset>\n", can_be_index=True)
    await write_parts(target, syntax)


def _url(entry: SitemapPage) -> str:
    facts = {
        "loc": entry.url,
        "lastmod": entry.lastmod,
        "changefreq": entry.changefreq,
        "priority": None if entry.priority is None else str(round(entry.priority, 3)),
    }
    elements = [f"<{name}>{escaped(value)}</{name}>" for name, value in facts.items() if value]
    elements += [
        f'<xhtml:link rel="alternate" hreflang="{escaped(language)}" href="{escaped(url)}"/>'
        for language, url in entry.alternates.items()
    ]
    return f"<url>{''.join(elements)}</url>\n"
