"""Once an hour, one of the workers prunes. The settings name the function, since it knows every app."""

from contextlib import suppress

from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string
from redis import RedisError

from truemark.submissions.redis_link import redis_client

LOOK_SECONDS = 60.0
PERIOD_SECONDS = 3600


def prune_in_turn() -> None:
    with suppress(RedisError):
        if redis_client().set("truemark:pruned", 1, nx=True, ex=PERIOD_SECONDS):
            try:
                import_string(settings.TRUEMARK_PRUNER)()
            finally:
                connection.close()
