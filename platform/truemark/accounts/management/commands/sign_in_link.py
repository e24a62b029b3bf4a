from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from truemark.accounts.links import sign_in_path
from truemark.accounts.models import User

LOCAL_ADDRESS = "http://127.0.0.1:8000"


class Command(BaseCommand):
    help = "Print a one-time link with which a person sets a new password and signs in."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--address",
            default=settings.TRUEMARK_URL or LOCAL_ADDRESS,
            help=f"the site's address (default: TRUEMARK_URL, or else {LOCAL_ADDRESS})",
        )

    def handle(self, *args: Any, username: str, address: str, **options: Any) -> None:
        try:
            user = User.objects.get_by_natural_key(username)
        except User.DoesNotExist:
            raise CommandError(
                f"No account has the username {username!r}. The gradebook lists each student's username."
            ) from None
        if not user.is_active:
            raise CommandError(f"The account {user.username!r} is deactivated, so it cannot sign in.")
        self.stdout.write(address.rstrip("/") + sign_in_path(user))
