from django.urls import path

from truemark.ops.monitoring import probes, views

app_name = "ops"
urlpatterns = [
    path("healthz", probes.health, name="health"),
    path("metrics", probes.metrics, name="metrics"),
    path("c/<slug:course_slug>/status/", views.status, name="status"),
    path("c/<slug:course_slug>/status/retry/", views.retry, name="retry_all"),
    path("c/<slug:course_slug>/status/retry/<int:pk>/", views.retry, name="retry"),
]
