"""The process's connection to Redis."""

from functools import cache

from django.conf import settings
from redis import Redis

REDIS_TIMEOUT_SECONDS = 2


def redis_client() -> Redis:
    """Shared by the process. It gives up quickly, so that a page never hangs on Redis."""
    return _client(settings.REDIS_URL)


@cache
def _client(url: str) -> Redis:
    return Redis.from_url(
        url, socket_connect_timeout=REDIS_TIMEOUT_SECONDS, socket_timeout=REDIS_TIMEOUT_SECONDS
    )
