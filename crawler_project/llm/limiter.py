"""Keeps calls within the cap, and away from a server that is failing."""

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
_LONGEST_REST = 300
_HOPELESS = (401, 402, 403, 404)
_REJECTED = (400, 413, 422)


class CallLimiter:
    def __init__(self, client: ModelClient, memory: ModelCache, max_calls: int) -> None:
        self.client = client
        self._memory = memory
        self._max_calls = max_calls
        self._slots = asyncio.Semaphore(_IN_FLIGHT)
        self._with_schema = True
        self._failures = 0
        self._rest_until = 0.0
        self._last_failure = ""
        self._told: set[str] = set()

    @property
    def is_failing(self) -> bool:
        return self._failures > 0

    def check(self) -> None:
        """Raises ``ModelError`` if no call may be made now."""
        if time.monotonic() < self._rest_until:
            raise ModelError(f"not asked, since {self._last_failure}")
        if self._memory.calls >= self._max_calls:
            raise self._told_once(ModelError("not asked, since llm.max_calls is spent"))

    async def ask(self, question: ModelQuestion) -> dict[str, Any]:
        """An answer for each field, not yet checked. Raises ``ModelError``."""
        async with self._slots:
            self.check()
            try:
                reply = await self._with_one_retry(question)
            except ModelError as error:
                self._rest_after(error)
                raise self._told_once(error) from None
        self._failures = 0
        if (answers := question.answers_in(reply)) is None:
            raise self._told_once(
                ModelError("the model's reply is not the JSON that was asked for")
            )
        return answers

    async def _with_one_retry(self, question: ModelQuestion) -> str:
        try:
            return await self._call(question, self._with_schema)
        except ModelError as error:
            if self._memory.calls >= self._max_calls:
                raise
            if error.status in _REJECTED and self._with_schema:
                # Not every server or model takes a schema.
                reply = await self._call(question, False)
                self._with_schema = False
                return reply
            wait = 1 if error.wait is None else error.wait
            is_passing = error.status == 429 or (error.status or 0) >= 500
            if not is_passing or self.is_failing or wait > _SHORT_WAIT:
                raise
            await asyncio.sleep(wait)
            if self._memory.calls >= self._max_calls:
                raise
        return await self._call(question, self._with_schema)

    async def _call(self, question: ModelQuestion, with_schema: bool) -> str:
        self._memory.spend_call()
        return await self.client.ask(question, with_schema=with_schema)

    def _rest_after(self, error: ModelError) -> None:
        """A refused or garbled request says nothing of the next one."""
        if error.status not in (200, *_REJECTED):
            self._failures += 1
            rest = max(error.wait or 0, min(_LONGEST_REST, 2 ** min(self._failures, 10)))
            self._rest_until = math.inf if error.status in _HOPELESS else time.monotonic() + rest
            self._last_failure = str(error)

    def _told_once(self, error: ModelError) -> ModelError:
        if (reason := str(error)) not in self._told:
            self._told.add(reason)
            detail = f" ({error.detail})" if error.detail else ""
            logger.warning("A field stays empty: %s%s. The crawl goes on.", reason, detail)
        return error
