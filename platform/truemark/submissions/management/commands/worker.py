from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from redis import RedisError

from grading.host import check_sandbox
from truemark.bank.graders import make_grader
from truemark.database import needs_migrating
from truemark.submissions.worker import work, work_until_idle


class Command(BaseCommand):
    help = "Grade submissions, and queue again any that were lost. SIGTERM lets the job in hand finish."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--burst", action="store_true", help="stop when nothing is waiting")

    def handle(self, *args: Any, burst: bool, **options: Any) -> None:
        # A worker may be one of many on other machines, so it does not change the schema itself.
        if needs_migrating():
            raise CommandError(
                "The database is not up to date. Run `truemark migrate` or `truemark serve` first."
            )
        with make_grader() as grader:
            # Better that work waits for a sound worker than that this one fails all of it.
            if not (sandbox := check_sandbox(grader)).ok:
                raise CommandError(f"This host cannot make a sandbox: {sandbox.detail}\n{sandbox.remedy}")
            try:
                (work_until_idle if burst else work)(grader)
            except RedisError as error:
                raise CommandError(
                    f"Cannot reach Redis: {error} Run `truemark serve` or set REDIS_URL."
                ) from error
