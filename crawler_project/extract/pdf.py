"""The text of a PDF."""

import io
import logging

from crawler_project.extract.problems import UnreadableError
from crawler_project.web.page import Page


def is_pdf(page: Page) -> bool:
    return page.content_type in ("application/pdf", "application/x-pdf")


def pdf_text(body: bytes) -> str:
    """A blank line parts its pages. A scan has no text."""
    try:
        from pypdf import PdfReader
    except ImportError:
        raise UnreadableError("to read PDFs, install tiercrawl[pdf]") from None
    # It warns of each flaw that it works around, which is nothing that a user can act on.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = [page.extract_text().strip() for page in PdfReader(io.BytesIO(body)).pages]
    except Exception as error:  # A damaged file raises almost anything.
        raise UnreadableError(f"the PDF cannot be read ({type(error).__name__})") from None
    return "\n\n".join(filter(None, pages))
