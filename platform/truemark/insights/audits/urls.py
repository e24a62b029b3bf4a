from django.urls import path

from truemark.insights.audits import views

app_name = "audits"
urlpatterns = [path("insights/<str:slug>/audit/", views.question_audit, name="question")]
