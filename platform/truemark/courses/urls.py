from django.urls import path

from truemark.courses import views

app_name = "courses"
urlpatterns = [
    path("", views.home, name="home"),
    path("join/<slug:code>/", views.join, name="join"),
    path("c/<slug:course_slug>/invite/", views.invite, name="invite"),
    path("c/<slug:course_slug>/invite/renew/", views.renew_join_link, name="renew_join_link"),
]
