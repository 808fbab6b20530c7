"""Any text, from the user's Jinja2 template."""

from pathlib import Path
from typing import TYPE_CHECKING

from crawler_project.errors import OutputError, UsageError
from crawler_project.exporters.dataset.records import is_record, list_columns
from crawler_project.exporters.target import ExportTarget, TextWriter

if TYPE_CHECKING:
    from jinja2 import Environment, Template

_MARKUP = {".html", ".htm", ".xhtml", ".xml", ".svg", ".rss", ".atom"}


def load(template: str | Path | None, output: str) -> tuple["Template", bool]:
    """The template, and whether it loops over ``records`` itself. Raises ``UsageError``."""
    import jinja2

    if not template:
        raise UsageError(f"{output}: name the Jinja2 file with the option template")
    path = Path(template)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(path.parent),
        autoescape=not _MARKUP.isdisjoint(Path(f"{path.name}.{output}".lower()).suffixes),
        undefined=jinja2.ChainableUndefined,
        finalize=lambda value: "" if value is None else value,
        keep_trailing_newline=True,
        enable_async=True,
    )
    try:
        return environment.get_template(path.name), _loops(environment, path.name, set())
    except jinja2.TemplateSyntaxError as error:
        raise UsageError(f"{error.filename or path}:{error.lineno}: {error.message}") from None
    except jinja2.TemplateNotFound:
        raise UsageError(f"{path}: no such template") from None
    except (OSError, UnicodeError) as error:
        raise UsageError(f"{path}: cannot read the template: {error}") from None


def _loops(environment: "Environment", name: str, seen: set[str]) -> bool:
    from jinja2 import TemplateNotFound, meta, nodes

    assert environment.loader
    seen.add(name)
    try:
        source, filename, _ = environment.loader.get_source(environment, name)
    except TemplateNotFound:  # It may be included with "ignore missing".
        return False
    tree = environment.parse(source, name, filename)
    return any(node.name == "records" for node in tree.find_all(nodes.Name)) or any(
        _loops(environment, other, seen)
        for other in meta.find_referenced_templates(tree)
        if other and other not in seen
    )


async def write(target: ExportTarget) -> None:
    from jinja2 import TemplateError

    template, loops = load(target.options.get("template"), target.name)
    text = TextWriter(target.file, target.encoding)
    try:
        if loops:
            async for piece in template.generate_async(records=target.items):
                text.write(piece)
            return
        async for item in target.items:
            fields = list_columns(item) | (item["extracted"] if is_record(item) else {})
            text.write(await template.render_async(fields | item | {"record": item}))
    except (TemplateError, TypeError, ArithmeticError) as error:
        raise OutputError(f"cannot write {target.name}: {template.filename}: {error}") from None
