from django.urls import path

from truemark.gradebook.regrades import views

regrade_urls = [
    path("regrades/", views.index, name="regrades"),
    path("regrades/start/", views.start, name="start_regrade"),
    path("regrades/<int:pk>/", views.detail, name="regrade"),
    path("regrades/<int:pk>/progress/", views.progress, name="regrade_progress"),
    path("regrades/<int:pk>/decide/", views.decide, name="decide_regrade"),
    path("regrades/<int:pk>/submissions/<int:submission_id>/", views.compare, name="regrade_results"),
]
