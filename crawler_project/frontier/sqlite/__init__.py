"""A job in one SQLite file."""

from crawler_project.frontier.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
