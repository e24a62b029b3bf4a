from django.urls import path

from truemark.bank import views

app_name = "bank"
urlpatterns = [
    path("imports/", views.reports, name="reports"),
    path("imports/<int:pk>/", views.report, name="report"),
]
