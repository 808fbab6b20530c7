"""The forms of a whole page that ``content`` can ask for."""

from collections.abc import Iterable
from typing import Any

from crawler_project.errors import UnreadableError
from crawler_project.extract.document import ParsedDocument, is_pdf
from crawler_project.extract.main_content.markdown_scope import MarkdownScope
from crawler_project.extract.problems import FieldProblem
from crawler_project.extract.structured import structured_data
from crawler_project.web.links import LinkReader


def content_of(
    doc: ParsedDocument,
    names: Iterable[str],
    links: LinkReader,
    scope: MarkdownScope,
    problems: list[FieldProblem],
) -> dict[str, Any]:
    """Each of the named forms of the page, or ``None`` for one that does not suit it.

    A form that cannot be read is ``None`` too, and is added to ``problems``.
    """
    content = {}
    for name in names:
        try:
            content[name] = _form(doc, name, links, scope, problems)
        except UnreadableError as error:
            content[name] = None
            problems.append(FieldProblem(name, "extract", str(error)))
        except RecursionError:
            content[name] = None
            problems.append(FieldProblem(name, "extract", "the page is nested too deeply"))
    return content


def _form(
    doc: ParsedDocument,
    name: str,
    links: LinkReader,
    scope: MarkdownScope,
    problems: list[FieldProblem],
) -> Any:
    page = doc.page
    if name == "screenshot":
        return None  # It comes with the fetch, and cannot be made from the page's body.
    if name == "links":
        return [link.url for link in links.read(page)]
    if name == "structured":
        return structured_data(doc, problems)
    if name == "html":
        return page.text if page.is_text else None
    if name == "article":
        from crawler_project.extract.article import article_of

        return article_of(doc) if page.is_html else None
    if name == "markdown" and page.is_html:
        from crawler_project.extract.markdown import is_too_deep, to_markdown

        root = scope.select(page, problems)
        if root and is_too_deep(root):
            problems.append(FieldProblem(name, "extract", "nested too deeply, so it is plain text"))
        return to_markdown(root, page.base_url) if root else ""
    return doc.text if page.is_text or is_pdf(page) else None
