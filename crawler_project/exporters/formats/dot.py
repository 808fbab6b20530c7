"""The link graph for Graphviz. Failed pages are red, and those not fetched are dashed."""

from crawler_project.exporters.target import ExportTarget, TextWriter
from crawler_project.store.values import PageState

_STYLES: dict[str, str] = {
    PageState.DONE: "",
    PageState.JOINED: "",
    PageState.CHECKED: " [color=gray]",
    PageState.FAILED: " [color=red]",
}
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\0": "\ufffd"})
_PIECE = 4000
"""Graphviz reads at most 16 KB between two quotes."""


async def write(target: ExportTarget) -> None:
    graph, text = await target.dataset.graph(), TextWriter(target.file, "utf-8")
    text.write("digraph site {\n  rankdir=LR;\n  node [shape=box];\n")
    for url, state in graph.nodes():
        text.write(f"  {_quoted(url)}{_STYLES.get(state, ' [style=dashed]')};\n")
    for start, end in graph.linked_pairs():
        text.write(f"  {_quoted(start)} -> {_quoted(end)};\n")
    text.write("}\n")


def _quoted(name: str) -> str:
    pieces = (name[start : start + _PIECE] for start in range(0, len(name) or 1, _PIECE))
    return " + ".join(f'"{piece.translate(_ESCAPES)}"' for piece in pieces)
