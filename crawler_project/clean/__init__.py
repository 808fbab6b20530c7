"""From extracted fields to typed, tidy ones: the steps that a job lists under ``clean``."""

from crawler_project.clean.draft import DropError

__all__ = ["DropError"]
