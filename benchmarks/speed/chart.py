"""The races as an SVG bar chart."""

from collections.abc import Iterator, Mapping
from xml.sax.saxutils import escape

_WIDTH, _LABELS, _BARS, _ROW = 640, 150, 420, 22


def chart(races: Mapping[str, Mapping[str, float]]) -> str:
    rows = sum(len(times) + 2 for times in races.values())
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {rows * _ROW}"'
            f' width="{_WIDTH}" font-family="sans-serif" font-size="13" fill="#222">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *_shapes(races),
            "</svg>\n",
        ]
    )


def _shapes(races: Mapping[str, Mapping[str, float]]) -> Iterator[str]:
    y = 0
    for title, times in races.items():
        y += _ROW
        yield f'<text x="8" y="{y}" font-weight="bold">{escape(title)}</text>'
        for name, seconds in sorted(times.items(), key=lambda pair: pair[1]):
            y += _ROW
            width = round(_BARS * seconds / max(times.values()))
            colour = "#1a7f5a" if name == "tiercrawl" else "#b5bcc4"
            yield f'<text x="{_LABELS - 8}" y="{y}" text-anchor="end">{escape(name)}</text>'
            yield f'<rect x="{_LABELS}" y="{y - 13}" width="{width}" height="16" fill="{colour}"/>'
            yield f'<text x="{_LABELS + width + 6}" y="{y}">{seconds:.1f} s</text>'
        y += _ROW
