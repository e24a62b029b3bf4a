"""Students who submit over HTTP and wait for results, on a thread of their own, whatever happens."""

import asyncio
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count, cycle, islice
from random import Random
from typing import Any

from benchmarks.drill.coursework import FUNCTION, Answer, any_answer
from benchmarks.drill.rig import Missed
from testbed.student import Student

THINKING_SECONDS = 3


@dataclass
class Post:
    answer: Answer
    user_id: int
    sent_at: float
    acknowledged_at: float | None = None
    submission_id: int | None = None


class Crowd:
    """`spares` have nothing in the queue, so an answer sent through one has its turn at once."""

    def __init__(
        self, students: Sequence[Student], spares: Sequence[Student], seed: int, patience: float
    ) -> None:
        self.posts: list[Post] = []
        self.students = [*students, *spares]
        self._regulars, self._spares, self._patience = students, cycle(spares), patience
        self._random, self._serials = Random(seed), count(1)
        self._loop = asyncio.new_event_loop()
        self._sending: list[Future[Any]] = []
        self._working: list[Future[None]] = []
        self._is_over = False

    def spare(self) -> Student:
        return next(self._spares)

    def send(self, student: Student, question: str = FUNCTION, *, slow_seconds: int = 0) -> Post:
        return self._post(student, Answer(next(self._serials), question, 2, slow_seconds))[0]

    def has_sent(self, answers: int) -> bool:
        return len(self.posts) >= answers

    def stop_at(self, total: int) -> None:
        """Send whatever is short of `total` at once, and then no more."""
        self._is_over = True
        for student in islice(cycle(self._regulars), max(0, total - len(self.posts))):
            self._post(student, any_answer(next(self._serials), self._random))

    def is_answered(self) -> bool:
        for sending in [*self._sending, *filter(Future.done, self._working)]:
            if not sending.done():
                return False
            if refusal := sending.exception():
                raise Missed(f"The site refused a request: {refusal}")
        return True

    def failed_requests(self) -> int:
        return sum(len(student.failures) for student in self.students)

    @contextmanager
    def submitting(self) -> Iterator[None]:
        thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        thread.start()
        self._working = [
            asyncio.run_coroutine_threadsafe(self._work(each), self._loop) for each in self._regulars
        ]
        try:
            yield
        finally:
            asyncio.run_coroutine_threadsafe(self._leave(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            thread.join()
            self._loop.close()

    async def _work(self, student: Student) -> None:
        """Waiting for each result keeps the backlog bounded on a slow machine."""
        while True:
            await asyncio.sleep(self._random.uniform(0, 2 * THINKING_SECONDS))
            if self._is_over:
                return
            _, sending = self._post(student, any_answer(next(self._serials), self._random))
            reply = await asyncio.wrap_future(sending)
            with suppress(TimeoutError):
                await asyncio.wait_for(student.follow(reply), self._patience)

    def _post(self, student: Student, answer: Answer) -> tuple[Post, Future[Any]]:
        post = Post(answer, student.user_id, time.time())
        sending = asyncio.run_coroutine_threadsafe(_deliver(student, post), self._loop)
        self.posts.append(post)
        self._sending.append(sending)
        return post, sending

    async def _leave(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for student in self.students:
            student.connections.close()


async def _deliver(student: Student, post: Post) -> Any:
    reply = await student.send(post.answer.question, post.answer.source, "python")
    post.submission_id = int(reply["url"].split("/")[-3])
    post.acknowledged_at = time.time()
    return reply
