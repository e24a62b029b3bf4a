"""Taking in a student's work."""

import re
from hashlib import sha256

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404

from grading.question.model import MAX_SOURCE_BYTES, case_text
from grading.source import decode_source
from truemark.bank.access import course_questions
from truemark.bank.languages import shown_language
from truemark.bank.models import Question
from truemark.courses.models import Membership
from truemark.prepared import prepared
from truemark.submissions import queue
from truemark.submissions.models import Kind, Submission

MAX_INPUT_BYTES = 64 * 1024

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class SourceRefused(ValueError):
    """Its text tells the student what to change."""


def clean_source(source: str | bytes) -> str:
    """The text as it is stored: no byte order mark, and LF where browsers and Windows send CRLF."""
    # No encoding shrinks more than this, so a huge upload is refused without being decoded.
    if len(source) <= 8 * MAX_SOURCE_BYTES:
        text = decode_source(source) if isinstance(source, bytes) else source
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        if len(text.encode(errors="replace")) <= MAX_SOURCE_BYTES:
            return text
    raise SourceRefused(f"Your code is longer than the limit of {MAX_SOURCE_BYTES // 1024} KB. Shorten it.")


def clean_input(custom_input: str) -> str:
    """Read like a case's file: LF after every line, the last included."""
    text = case_text(custom_input)
    if len(text.encode(errors="replace")) > MAX_INPUT_BYTES:
        raise SourceRefused(
            f"Your input is longer than the limit of {MAX_INPUT_BYTES // 1024} KB. Shorten it."
        )
    if found := _NOT_TEXT.search(text):
        raise SourceRefused(
            f"Your input holds a character that is not text (U+{ord(found[0]):04X}). Delete it."
        )
    return text


def allowed_language(question: Question, name: str) -> str:
    """No name means the question's own language."""
    version = question.version
    if name and name not in version.languages:
        titles = ", ".join(shown_language(allowed).title for allowed in version.languages)
        raise SourceRefused(
            f"This question does not take that language. Copy your code, reload the page and use: {titles}."
        )
    return name or version.language


def submit(
    member: Membership,
    question: Question,
    source: str | bytes,
    *,
    kind: Kind = Kind.SUBMIT,
    key: str = "",
    language: str = "",
    custom_input: str | None = None,
) -> Submission:
    """Save the work and queue it. Sent again with the same `key`, the same work gives the same row.

    Only a Run of an `io` question takes `custom_input`: a Submit is always graded on the question's tests.
    """
    text = clean_source(source)
    if found := _NOT_TEXT.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise SourceRefused(
            f"Line {line} holds a character that is not text (U+{ord(found[0]):04X}). "
            "Delete it, or if you uploaded a file, choose the source file itself."
        )
    version, language = question.version, allowed_language(question, language)
    takes_input = kind == Kind.RUN and version.type == "io"
    own_input = clean_input(custom_input) if takes_input and custom_input is not None else None
    fields = {
        "question": question,
        "version": version,
        "language": language,
        "custom_input": own_input,
        "kind": kind,
        "source": text,
    }
    if key:
        # The work is part of the key, so that a client which reuses one cannot lose an answer.
        scoped_key = sha256(
            ascii((key, question.pk, str(kind), language, own_input, text)).encode()
        ).hexdigest()
        submission, created = Submission.objects.get_or_create(
            user=member.user, idempotency_key=scoped_key, defaults=fields
        )
    else:
        submission, created = Submission.objects.create(user=member.user, **fields), True
    if created:
        transaction.on_commit(lambda: queue.enqueue(submission), robust=True)
    return submission


def submission_or_404(member: Membership, pk: int) -> Submission:
    """A student's own work on a question that they may see, or anyone's in the course for staff."""
    if not (found := _submission(member.course_id, member.is_staff, member.user.pk, pk)):
        raise Http404
    return found[0]


@prepared
def _submission(course_id: int, is_staff: bool, user_id: int, pk: int) -> QuerySet[Submission]:
    submissions = Submission.objects.filter(pk=pk, question__in=course_questions(course_id, is_staff))
    if not is_staff:
        submissions = submissions.filter(user=user_id)
    return submissions.select_related("user", "question", "version").defer("version__stored")
