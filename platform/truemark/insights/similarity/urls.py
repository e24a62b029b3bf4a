from django.urls import path

from truemark.insights.similarity import views

app_name = "similarity"
urlpatterns = [
    path("insights/<str:slug>/similar/", views.question, name="question"),
    path("insights/<str:slug>/similar/refresh/", views.refresh, name="refresh"),
    path("insights/<str:slug>/similar/<int:first>/<int:second>/", views.pair, name="pair"),
]
