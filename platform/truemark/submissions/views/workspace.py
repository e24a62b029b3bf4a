"""The workspace page. It is a plain form, which its script improves on."""

from dataclasses import asdict
from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from grading.question.images import IMAGE_EXTENSIONS, linked_images
from truemark.bank.access import question_or_404
from truemark.bank.models import Question
from truemark.bank.statement import render_statement
from truemark.courses.access import member_view
from truemark.courses.models import Membership
from truemark.submissions.drafts import current_draft, save_over
from truemark.submissions.forms import MAX_UPLOAD_BYTES, TOO_LARGE, CodeForm, UploadForm
from truemark.submissions.history import history_of
from truemark.submissions.models import Kind, Submission
from truemark.submissions.results import wait_for_result
from truemark.submissions.services import SourceRefused, submission_or_404, submit
from truemark.submissions.views.shared import address, result_context
from truemark.submissions.views.unsent import hand_back

FORM_WAIT_SECONDS = 3
_IMAGE_TYPES = {extension: f"image/{extension[1:]}" for extension in IMAGE_EXTENSIONS} | {
    ".jpg": "image/jpeg",
    ".svg": "image/svg+xml",
}
# An SVG opened in its own tab is a document. This lets it have styles, but no scripts and no origin.
_IMAGE_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox"


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def workspace(request: HttpRequest, **route: str) -> HttpResponseBase:
    if "code" not in request.POST:
        return _members_workspace(request, **route)
    if not request.user.is_authenticated:
        return hand_back(request, "You have been signed out", 401, retry_url=request.path)
    try:
        return _members_workspace(request, **route)
    except Http404:
        return hand_back(request, "This question is not open to you", 404)


@member_view
def _members_workspace(request: HttpRequest, member: Membership, slug: str) -> HttpResponse:
    question = question_or_404(member, slug)
    if request.method == "POST":
        return _take_form(request, member, question)
    return _page(request, member, question, _code_to_restore(request, member, question))


@require_safe
@member_view
def image(request: HttpRequest, member: Membership, slug: str, path: str) -> HttpResponse:
    content = question_or_404(member, slug).version.load()
    if path not in content.files or path not in linked_images(content.statement):
        raise Http404
    headers = {"Content-Security-Policy": _IMAGE_POLICY, "Cache-Control": "private, max-age=60"}
    content_type = _IMAGE_TYPES[path[path.rindex(".") :].lower()]
    return HttpResponse(content.files[path], content_type=content_type, headers=headers)


def _code_to_restore(request: HttpRequest, member: Membership, question: Question) -> str | None:
    wanted = request.GET.get("restore", "")
    if wanted == "starter":
        return question.version.load().starter
    if not (wanted.isascii() and wanted.isdigit() and len(wanted) < 19):
        return None
    submission = submission_or_404(member, int(wanted))
    if submission.question_id != question.pk:
        raise Http404
    return submission.source


def _take_form(request: HttpRequest, member: Membership, question: Question) -> HttpResponse:
    form, action = CodeForm(request.POST), request.POST.get("action")
    if not form.is_valid():
        return _page(request, member, question, request.POST.get("code"), form.problem)
    code = form.cleaned_data["code"]
    save_over(member.user, question, code, revision=None)
    if action == "upload":
        upload = UploadForm(files=request.FILES)
        if not upload.is_valid():
            return _page(request, member, question, problem=upload.problem)
        return _page(request, member, question, upload.cleaned_data["file"])
    if action is None or action not in Kind.values:
        messages.success(request, "Draft saved.")
        return redirect(request.path)
    try:
        submission = submit(member, question, code, kind=Kind(action), key=request.POST.get("key", ""))
    except SourceRefused as refused:
        return _page(request, member, question, problem=str(refused))
    wait_for_result(submission, timeout=FORM_WAIT_SECONDS)
    return redirect(f"{request.path}#result")


def _page(
    request: HttpRequest, member: Membership, question: Question, code: str | None = None, problem: str = ""
) -> HttpResponse:
    """`code` is shown in place of the draft, without being saved."""
    content, draft = question.version.load(), current_draft(member.user, question)
    page_address = address("workspace", member, question.slug)
    context: dict[str, Any] = {
        "membership": member,
        "question": question,
        "statement": render_statement(content.statement, f"{page_address}images/"),
        "limits": {"seconds": content.time_limit, "megabytes": content.memory_limit},
        "extension": content.extension,
        "code": draft.code if code is None else code,
        "problem": problem,
        "key": uuid4().hex,
        "history": history_of(member.user.pk, question.pk),
        "config": {
            "userId": member.user.pk,
            "storageKey": f"{member.user.pk}:{member.user.username}:{page_address}",
            "language": content.language,
            "starter": content.starter,
            "draft": asdict(draft),
            "restoring": code is not None,
            "maxUploadBytes": MAX_UPLOAD_BYTES,
            "tooLarge": TOO_LARGE,
            "signInUrl": redirect_to_login(page_address).url,
            "sessionUrl": address("session", member),
            **{f"{name}Url": address(name, member, question.slug) for name in ("draft", "send", "upload")},
        },
    }
    if latest := Submission.objects.filter(user=member.user, question=question).first():
        context |= result_context(member, latest)
    return render(request, "submissions/workspace.html", context, status=400 if problem else 200)
