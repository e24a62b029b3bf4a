"""Students who submit over HTTP at a steady rate, on a thread of their own, whatever happens to the site."""

import asyncio
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, cycle
from random import Random

from benchmarks.drill.coursework import FUNCTION, Answer, any_answer
from benchmarks.drill.rig import Missed
from testbed.student import Student

PER_SECOND = 12


@dataclass
class Post:
    answer: Answer
    user_id: int
    sent_at: float
    acknowledged_at: float | None = None
    submission_id: int | None = None


class Crowd:
    """`spares` have nothing in the queue, so an answer sent through one has its turn at once."""

    def __init__(self, students: Sequence[Student], spares: Sequence[Student], seed: int) -> None:
        self.posts: list[Post] = []
        self.students = [*students, *spares]
        self._regulars, self._spares = cycle(students), cycle(spares)
        self._random, self._serials = Random(seed), count(1)
        self._loop = asyncio.new_event_loop()
        self._sending: list[Future[None]] = []
        self._wanted: int | None = None

    def spare(self) -> Student:
        return next(self._spares)

    def send(self, student: Student, question: str = FUNCTION, *, is_slow: bool = False) -> Post:
        return self._post(student, Answer(next(self._serials), question, 2, is_slow))

    def stop_at(self, total: int) -> None:
        """Send the rest without pausing."""
        self._wanted = total

    def is_answered(self) -> bool:
        for sending in list(self._sending):
            if not sending.done():
                return False
            if refusal := sending.exception():
                raise Missed(f"The site refused an answer: {refusal}")
        return True

    def failed_requests(self) -> int:
        return sum(len(student.failures) for student in self.students)

    @contextmanager
    def submitting(self) -> Iterator[None]:
        thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        thread.start()
        self._sending.append(asyncio.run_coroutine_threadsafe(self._flow(), self._loop))
        try:
            yield
        finally:
            asyncio.run_coroutine_threadsafe(self._leave(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            thread.join()
            self._loop.close()

    async def _flow(self) -> None:
        while self._wanted is None or len(self.posts) < self._wanted:
            self._post(next(self._regulars), any_answer(next(self._serials), self._random))
            pause = self._random.expovariate(PER_SECOND)
            await asyncio.sleep(pause if self._wanted is None else 0)

    def _post(self, student: Student, answer: Answer) -> Post:
        post = Post(answer, student.user_id, time.time())
        self.posts.append(post)
        self._sending.append(asyncio.run_coroutine_threadsafe(_deliver(student, post), self._loop))
        return post

    async def _leave(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for student in self.students:
            student.connections.close()


async def _deliver(student: Student, post: Post) -> None:
    reply = await student.send(post.answer.question, post.answer.source, "python")
    post.submission_id = int(reply["url"].split("/")[-3])
    post.acknowledged_at = time.time()
