"""Saves drafts so that one editor never overwrites, unawares, what another has saved."""

from dataclasses import dataclass
from hashlib import sha256

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from truemark.accounts.models import User
from truemark.bank.models import Question
from truemark.prepared import prepared
from truemark.submissions.models import Draft


@dataclass(frozen=True)
class DraftState:
    code: str
    revision: str
    """Names the content. Empty for the starter of a student who has saved nothing."""
    age: int
    """Milliseconds since it was saved."""


def current_drafts(user: User, question: Question) -> dict[str, DraftState]:
    """For each allowed language, and any other that the student wrote in while it was allowed."""
    content = question.version.load()
    starters = {name: DraftState(content.starter_for(name), revision="", age=0) for name in content.languages}
    saved = Draft.objects.filter(user=user, question=question)
    return starters | {draft.language: _state(draft) for draft in saved}


@transaction.atomic
def save_over(user: User, question: Question, language: str, code: str, revision: str | None) -> DraftState:
    """Save `code` if the draft is still at `revision` (None: whatever it is). Returns what is now stored."""
    if not (found := _locked(user.pk, question.pk, language)):
        first = Draft(user=user, question=question, language=language, source=code)
        # Another tab may be saving its first draft at this moment.
        Draft.objects.bulk_create([first], ignore_conflicts=True)
        found = _locked(user.pk, question.pk, language)
    draft = found[0]
    if draft.source != code and revision in (None, _state(draft).revision):
        draft.source, draft.saved_at = code, timezone.now()
        draft.save(update_fields=["source", "saved_at"])
    return _state(draft)


@prepared
def _locked(user_id: int, question_id: int, language: str) -> QuerySet[Draft]:
    return Draft.objects.select_for_update().filter(user=user_id, question=question_id, language=language)


def _state(draft: Draft) -> DraftState:
    age = (timezone.now() - draft.saved_at).total_seconds()
    return DraftState(draft.source, sha256(draft.source.encode()).hexdigest()[:16], round(age * 1000))
