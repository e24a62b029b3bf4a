from django.urls import path

from truemark.assignments.views import assignments, clocks, extensions

app_name = "assignments"
urlpatterns = [
    path("assignments/", assignments.index, name="index"),
    path("assignments/new/", assignments.edit, name="create"),
    path("assignments/<int:pk>/", assignments.detail, name="detail"),
    path("assignments/<int:pk>/edit/", assignments.edit, name="edit"),
    path("assignments/<int:pk>/delete/", assignments.delete, name="delete"),
    path("assignments/<int:pk>/extend/", extensions.extend, name="extend"),
    path("assignments/<int:pk>/extensions/<int:user_id>/remove/", extensions.remove, name="remove_extension"),
    path("assignments/<int:pk>/start/", clocks.start, name="start"),
    path("assignments/<int:pk>/clocks/<int:user_id>/reset/", clocks.reset, name="reset_clock"),
]
