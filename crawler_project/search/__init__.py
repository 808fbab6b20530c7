"""Look things up in a job, through an index that is made when it is first needed."""

from crawler_project.search.documents import keeps_text
from crawler_project.search.ranking import search
from crawler_project.search.results import Hit, Suggestion
from crawler_project.search.suggestions import related

__all__ = ["Hit", "Suggestion", "keeps_text", "related", "search"]
