"""Walks the campus routes, in a process of its own: they and their apps exist only if set up at start."""

import sys

import django
from django.core.management import call_command
from django.db import transaction
from django.test.utils import setup_test_environment


def faults():
    from tests.truemark.routes.people import ANYONE
    from tests.truemark.routes.table import CAMPUS_ROUTES, ROUTES
    from tests.truemark.routes.walking import Walk, gaps_in
    from tests.truemark.routes.world import make_world

    call_command("migrate", verbosity=0)
    with transaction.atomic():
        world = make_world()
        walks = [Walk(world, person).through(CAMPUS_ROUTES) for person in sorted(ANYONE)]
        transaction.set_rollback(True)
    return gaps_in(ROUTES + CAMPUS_ROUTES) + [fault for walk in walks for fault in walk.faults]


if __name__ == "__main__":
    django.setup()
    setup_test_environment()
    sys.exit("\n".join(faults()) or 0)
