from django.urls import path

from truemark.submissions.question_list import question_list
from truemark.submissions.views import editing, submission, workspace

app_name = "submissions"
urlpatterns = [
    path("", question_list, name="questions"),
    path("q/<str:slug>/", workspace.workspace, name="workspace"),
    path("q/<str:slug>/images/<path:path>", workspace.image, name="image"),
    path("q/<str:slug>/draft/", editing.draft, name="draft"),
    path("q/<str:slug>/send/", editing.send, name="send"),
    path("q/<str:slug>/upload/", editing.upload, name="upload"),
    path("session/", editing.session, name="session"),
    path("submissions/<int:pk>/", submission.detail, name="detail"),
    path("submissions/<int:pk>/result/", submission.result, name="result"),
    path("submissions/<int:pk>/source/", submission.source, name="source"),
]
