"""The report as one HTML file, which needs no server and makes no request."""

from crawler_project.report.html.writer import write_html

__all__ = ["write_html"]
