"""Limits the calls that a job makes to its model."""

import asyncio
import logging
import math
import time
from typing import Any

from crawler_project.llm.cache import ModelCache
from crawler_project.llm.client import ModelClient, ModelError
from crawler_project.llm.questions import ModelQuestion

logger = logging.getLogger(__name__)

_IN_FLIGHT = 4
_SHORT_WAIT = 5
_MAX_PAUSE = 300
_FATAL = (401, 402, 403, 404)
_REJECTED = (400, 413, 422)


class CallLimiter:
    """Makes calls within ``llm.max_calls``, retries once, and pauses while the server fails."""

    def __init__(self, client: ModelClient, cache: ModelCache, max_calls: int) -> None:
        self.client = client
        self._cache = cache
        self._max_calls = max_calls
        self._slots = asyncio.Semaphore(_IN_FLIGHT)
        self._with_schema = True
        self._failures = 0
        self._paused_until = 0.0
        self._last_failure = ""
        self._logged: set[str] = set()

    @property
    def is_failing(self) -> bool:
        return self._failures > 0

    def check(self) -> None:
        """Raises ``ModelError`` if no call may be made now."""
        if time.monotonic() < self._paused_until:
            raise ModelError(f"not asked, since {self._last_failure}")
        if self._cache.calls >= self._max_calls:
            raise self._log_once(ModelError("not asked, since llm.max_calls is spent"))

    async def ask(self, question: ModelQuestion) -> dict[str, Any]:
        """An answer for each field, not yet checked. Raises ``ModelError``."""
        async with self._slots:
            self.check()
            try:
                reply = await self._with_one_retry(question)
            except ModelError as error:
                self._back_off(error)
                raise self._log_once(error) from None
        self._failures = 0
        if (answers := question.answers_in(reply)) is None:
            raise self._log_once(ModelError("the model's reply is not the JSON that was asked for"))
        return answers

    async def _with_one_retry(self, question: ModelQuestion) -> str:
        try:
            return await self._call(question, self._with_schema)
        except ModelError as error:
            if self._cache.calls >= self._max_calls:
                raise
            if error.status in _REJECTED and self._with_schema:
                # Not every server or model takes a schema.
                reply = await self._call(question, False)
                self._with_schema = False
                return reply
            wait = 1 if error.wait is None else error.wait
            is_temporary = error.status == 429 or (error.status or 0) >= 500
            if not is_temporary or self.is_failing or wait > _SHORT_WAIT:
                raise
            await asyncio.sleep(wait)
            if self._cache.calls >= self._max_calls:
                raise
        return await self._call(question, self._with_schema)

    async def _call(self, question: ModelQuestion, with_schema: bool) -> str:
        self._cache.count_call()
        return await self.client.ask(question, with_schema=with_schema)

    def _back_off(self, error: ModelError) -> None:
        """Pause further calls, unless the error concerns only this one request or reply."""
        if error.status not in (200, *_REJECTED):
            self._failures += 1
            pause = max(error.wait or 0, min(_MAX_PAUSE, 2 ** min(self._failures, 10)))
            self._paused_until = math.inf if error.status in _FATAL else time.monotonic() + pause
            self._last_failure = str(error)

    def _log_once(self, error: ModelError) -> ModelError:
        if (reason := str(error)) not in self._logged:
            self._logged.add(reason)
            detail = f" ({error.detail})" if error.detail else ""
            logger.warning("A field stays empty: %s%s. The crawl goes on.", reason, detail)
        return error
