from django.urls import path

from truemark.insights.mistakes import views

app_name = "mistakes"
urlpatterns = [
    path("insights/", views.index, name="index"),
    path("insights/<str:slug>/mistakes/", views.mistakes, name="question"),
    path("insights/<str:slug>/mistakes/refresh/", views.refresh, name="refresh"),
    path("insights/<str:slug>/mistakes/hint/", views.hint, name="hint"),
]
