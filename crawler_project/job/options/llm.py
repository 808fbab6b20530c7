"""The options under ``llm``."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, model_validator

from crawler_project.job.options.values import Count, OptionSection, Positive, Seconds


def _model(name: str) -> str:
    if not re.fullmatch(r"(?:anthropic|openai):\S+", name):
        raise ValueError("expected anthropic:MODEL, or openai:MODEL for any server with that API")
    return name


def _base_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@]+(?:/\S*)?", url):
        raise ValueError("expected a URL such as http://localhost:8080/v1, with no password")
    return url


class LlmOptions(OptionSection):
    model: Annotated[str, AfterValidator(_model)]
    base_url: Annotated[str, AfterValidator(_base_url)] | None = None
    max_calls: Count = 50
    timeout: Seconds = 30
    max_chars: Positive = 12_000

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: Any) -> Any:
        return {"model": data} if isinstance(data, str) else data
