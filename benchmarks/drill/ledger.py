"""What the database saw, and the counts that follow from it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import psycopg

from benchmarks.drill.coursework import FUNCTION, Result
from benchmarks.drill.crowd import Post

# The row alone cannot show that its result was written twice, so a trigger notes every such write.
_WATCH = """
CREATE TABLE drill_writes (submission bigint, at timestamptz DEFAULT clock_timestamp());
CREATE FUNCTION drill_note() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO drill_writes VALUES (NEW.id); RETURN NULL; END $$;
CREATE TRIGGER drill_note AFTER UPDATE OF verdict, status, score ON submissions_submission
    FOR EACH ROW EXECUTE FUNCTION drill_note();
"""
_ROWS = """
SELECT s.id, s.user_id, s.source, v.number, s.status, s.reason, s.score,
    CASE WHEN s.state = 'done' THEN coalesce(w.times, '{}') ELSE '{}' END
FROM submissions_submission s JOIN bank_questionversion v ON v.id = s.version_id LEFT JOIN (
    SELECT submission, array_agg(extract(epoch FROM at)::float ORDER BY at) AS times
    FROM drill_writes GROUP BY submission
) w ON w.submission = s.id
"""


@dataclass(frozen=True)
class Row:
    pk: int
    user_id: int
    source: str
    version: int
    result: Result
    written_at: Sequence[float]
    """Empty until it is done."""


@dataclass(frozen=True)
class Span:
    start: float
    end: float


@dataclass(frozen=True)
class Tally:
    acknowledged: int
    lost: Sequence[str]
    twice: Sequence[str]
    wrong: Sequence[str]


def watch_results(connection: psycopg.Connection) -> None:
    connection.execute(_WATCH)


def read_rows(connection: psycopg.Connection) -> list[Row]:
    found = connection.execute(_ROWS).fetchall()
    return [
        Row(pk, user, source, version, Result(*rest), at) for pk, user, source, version, *rest, at in found
    ]


def tally(posts: Sequence[Post], rows: Sequence[Row], reimport: Span, deadline: float) -> Tally:
    """No two answers have the same source, so rows that share one are copies."""
    copies = defaultdict(list)
    for row in rows:
        copies[row.user_id, row.source].append(row)
    acknowledged = [post for post in posts if post.acknowledged_at]
    lost, twice, wrong = [], [], []
    for post in acknowledged:
        name, saved = f"Submission {post.submission_id}", copies[post.user_id, post.answer.source]
        if len(saved) > 1 or any(len(row.written_at) > 1 for row in saved):
            twice.append(f"{name} has these rows: {saved}")
        own = next((row for row in saved if row.pk == post.submission_id), None)
        if own is None or not own.written_at or own.written_at[0] > deadline:
            lost.append(f"{name} {'is gone' if own is None else 'was not graded in time'}.")
        elif own.version not in _versions_for(post, reimport):
            wrong.append(f"{name} was graded on version {own.version} of its question.")
        elif own.result != (due := post.answer.result_on(own.version)):
            wrong.append(f"{name} of {post.answer} got {own.result}, not {due}.")
    return Tally(len(acknowledged), lost, twice, wrong)


def recovery(fault: Span, posts: Sequence[Post], rows: Sequence[Row]) -> float | None:
    """Seconds from the fault's end until all that was sent by then had a result. None if some never did."""
    graded_at = {row.pk: row.written_at[0] for row in rows if row.written_at}
    times = [graded_at.get(post.submission_id or 0) for post in posts if post.sent_at <= fault.end]
    return None if None in times else max([fault.end, *filter(None, times)]) - fault.end


def _versions_for(post: Post, reimport: Span) -> set[int]:
    if post.answer.question != FUNCTION or (post.acknowledged_at or 0) < reimport.start:
        return {1}
    return {2} if post.sent_at > reimport.end else {1, 2}
