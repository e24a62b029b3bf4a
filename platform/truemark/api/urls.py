from django.urls import include, path

from truemark.api import views
from truemark.api.root import api

_pages = [
    path("docs/", views.docs, name="docs"),
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke, name="revoke"),
]

urlpatterns = [path("", include((_pages, "api"))), path("v1/", api.urls)]
