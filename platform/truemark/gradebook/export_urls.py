from django.urls import path

from truemark.gradebook import export_views
from truemark.gradebook.lms.views import fill

urlpatterns = [
    path("gradebook/exports/", export_views.exports, name="exports"),
    path("gradebook/export/", export_views.export, name="export"),
    path("gradebook/export/submissions/", export_views.archive, name="export_submissions"),
    path("gradebook/export/fill/", fill, name="export_fill"),
]
