from django.urls import path

from truemark.gradebook import views

app_name = "gradebook"
urlpatterns = [
    path("gradebook/", views.index, name="index"),
    path("gradebook/export/", views.export, name="export"),
    path("gradebook/<int:user_id>/", views.student, name="student"),
]
