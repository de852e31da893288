"""Requests that come together share one trip to the database, so a burst costs little more than one of them."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from owlery_core.errors import StoreFault

Question = TypeVar("Question")
Answer = TypeVar("Answer")

_MOST = 64


class Batches(Generic[Question, Answer]):
    """A question waits only for the batch that is under way, and never for others to join it.

    `answer_all` runs in a thread, and gives each question its answer or its refusal. If it raises, it has done nothing.
    """

    def __init__(self, answer_all: Callable[[Sequence[Question]], Sequence[Answer | Exception]]) -> None:
        self._answer_all = answer_all
        self._waiting: list[tuple[Question, asyncio.Future[Answer]]] = []
        self._working: asyncio.Task[None] | None = None

    async def ask(self, question: Question) -> Answer:
        future: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._waiting.append((question, future))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await future

    async def _work(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_MOST], self._waiting[_MOST:]
            answers = await asyncio.to_thread(self._answer, [question for question, _ in batch])
            for (_, future), answer in zip(batch, answers, strict=True):
                if future.cancelled():
                    continue
                if isinstance(answer, Exception):
                    future.set_exception(answer)
                else:
                    future.set_result(answer)

    def _answer(self, questions: Sequence[Question]) -> Sequence[Answer | Exception]:
        try:
            return self._answer_all(questions)
        except Exception as error:
            if isinstance(error, StoreFault) or len(questions) == 1:
                return [error] * len(questions)
        # One caller's question must not fail the others'.
        return [answer for question in questions for answer in self._answer([question])]
