"""One call to a model, through any-llm."""

import asyncio
import os
import time
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from crawler_project.errors import UsageError, missing_extra
from crawler_project.job.options.model import LlmOptions
from crawler_project.llm.questions import ModelQuestion
from crawler_project.web.retry_after import retry_after

if TYPE_CHECKING:
    from any_llm import AnyLLM

_MAX_TOKENS = 2048
# Servers with OpenAI's API have words of their own, so any that is not known counts as unfinished.
_FINISHED = {"stop", "eos", "eos_token", "end", "end_turn", "stop_sequence", "complete"}
_UNFINISHED = {
    "length": "the model's reply was cut off",
    "content_filter": "the model's reply was refused or filtered",
}


class ModelError(Exception):
    """A model gave no answer. The message is the reason, and is safe to put in a record."""

    def __init__(
        self, reason: str, status: int | None = None, wait: float | None = None, detail: str = ""
    ) -> None:
        super().__init__(reason)
        self.status = status
        self.wait = wait
        """The seconds that the server asked for."""
        self.detail = detail


class ModelClient:
    """Sends questions to the model that the job names."""

    def __init__(self, options: LlmOptions) -> None:
        """Raises ``UsageError`` for what would make every call fail."""
        if find_spec("any_llm") is None:
            raise UsageError(missing_extra("llm", "llm"))
        self._options = options
        self._provider, _, self._model = options.model.partition(":")
        prefix = self._provider.upper()
        self._key = os.environ.get(f"{prefix}_API_KEY", "").strip()
        if not (self._key or options.base_url or os.environ.get(f"{prefix}_BASE_URL")):
            raise UsageError(f"llm needs a key: set the environment variable {prefix}_API_KEY")
        self._llm: AnyLLM | None = None
        self._loading = asyncio.Lock()

    async def load(self) -> None:
        """Import the library and create its client, or raise ``ModelError``.

        The import takes seconds, so it waits until a selector has missed.
        """
        async with self._loading:
            try:
                self._llm = self._llm or await asyncio.to_thread(self._create)
            except Exception as error:
                detail = self._without_key(error)
                raise ModelError(f"the model's client cannot start: {detail}") from None

    def _create(self) -> "AnyLLM":
        from any_llm import AnyLLM

        # CallLimiter makes the retries, so that each counts against the cap.
        return AnyLLM.create(
            self._provider,
            api_key=self._key or "none",
            api_base=self._options.base_url,
            unified_exceptions=True,
            max_retries=0,
        )

    async def ask(self, question: ModelQuestion, *, with_schema: bool) -> str:
        """The text of the reply. Raises ``ModelError``."""
        shape = {"name": "fields", "strict": True, "schema": question.schema}
        form = {"type": "json_schema", "json_schema": shape} if with_schema else None
        messages: list[Any] = question.messages
        await self.load()
        assert self._llm
        try:
            async with asyncio.timeout(self._options.timeout):
                reply: Any = await self._llm.acompletion(
                    self._model, messages, response_format=form, max_tokens=_MAX_TOKENS
                )
            if not reply.choices:
                return ""
            message, ending = reply.choices[0].message, reply.choices[0].finish_reason
            text = str(message.content or "")
        except TimeoutError:
            raise ModelError("the model timed out") from None
        except Exception as error:  # A reply of the wrong shape can raise anything.
            raise self._translated(error) from None
        ending = "content_filter" if message.refusal else str(ending or "stop").lower()
        if ending not in _FINISHED:
            reason = _UNFINISHED.get(ending, "the model did not finish its reply")
            raise ModelError(reason, 200, detail=f"finish_reason: {ending[:40]!r}")
        return text

    def _translated(self, error: Exception) -> ModelError:
        cause = getattr(error, "original_exception", None) or error
        status = getattr(error, "status_code", None)
        detail = self._without_key(cause)
        if isinstance(status, int) and status >= 300:
            headers = getattr(getattr(cause, "response", None), "headers", {})
            wait = retry_after(headers.get("retry-after", ""), time.time())
            return ModelError(f"the model's server answered {status}", status, wait, detail)
        if "Connection" in type(cause).__name__ or "Timeout" in type(cause).__name__:
            return ModelError("the model's server cannot be reached", detail=detail)
        return ModelError("the model's reply cannot be read", 200, detail=detail)

    def _without_key(self, error: BaseException) -> str:
        return (str(error).replace(self._key, "[key]") if self._key else str(error))[:300]

    async def close(self) -> None:
        if client := getattr(self._llm, "client", None):
            await client.close()
