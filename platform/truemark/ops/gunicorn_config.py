"""Read by gunicorn. Naming it also keeps a stray gunicorn.conf.py in the current folder from being run."""

from django.urls import get_resolver

worker_class = "gthread"
preload_app = True
graceful_timeout = 5
loglevel = "warning"
# The control socket has one path for each user, which two sites would fight over.
control_socket_disable = True


def when_ready(server: object) -> None:
    """Import the views once, before forking, rather than during each process's first request."""
    get_resolver().url_patterns  # noqa: B018
