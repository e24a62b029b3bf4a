"""The list of a course's questions, with the member's progress on each."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from truemark.bank.access import visible_questions
from truemark.bank.languages import shown_language
from truemark.bank.models import Question
from truemark.courses.access import member_view
from truemark.courses.models import Membership
from truemark.courses.search import matches
from truemark.submissions.progress import Progress, progress_of

STATES = {"": "All", "new": "Not started", "started": "In progress", "solved": "Solved"}


@dataclass(frozen=True)
class Entry:
    question: Question
    progress: Progress | None

    @property
    def state(self) -> str:
        if self.progress is None:
            return "new"
        return "solved" if self.progress.solved else "started"


@dataclass(frozen=True)
class Filter:
    q: str = ""
    tag: str = ""
    state: str = ""

    def admits(self, entry: Entry) -> bool:
        version = entry.question.version
        languages = (f"{name} {shown_language(name).title}" for name in version.languages)
        texts = (version.title, entry.question.slug, *languages, version.difficulty, *version.tags)
        return (
            self.state in ("", entry.state)
            and (not self.tag or self.tag in version.tags)
            and matches(self.q, *texts)
        )

    def link(self, **changes: str) -> str:
        return "?" + urlencode({name: value for name, value in (vars(self) | changes).items() if value})


@member_view
def question_list(request: HttpRequest, member: Membership) -> HttpResponse:
    progress = progress_of(member.user, member.course)
    entries = [Entry(question, progress.get(question.pk)) for question in visible_questions(member)]
    state = request.GET.get("state", "")
    chosen = Filter(request.GET.get("q", ""), request.GET.get("tag", ""), state if state in STATES else "")
    tags = sorted({tag for entry in entries for tag in entry.question.version.tags}, key=str.casefold)
    context = {
        "course": member.course,
        "entries": [entry for entry in entries if chosen.admits(entry)],
        "total": len(entries),
        "solved": sum(entry.state == "solved" for entry in entries),
        "filter": chosen,
        "states": [(state, label, chosen.link(state=state)) for state, label in STATES.items()],
        "tags": [(tag, chosen.link(tag="" if tag == chosen.tag else tag)) for tag in tags],
    }
    return render(request, "submissions/question_list.html", context)
