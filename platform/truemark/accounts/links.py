"""One-time sign-in links, which stand in for a first password and for a reset by mail."""

from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from truemark.accounts.models import User


def sign_in_path(user: User) -> str:
    """A path where `user` sets a password and is signed in.

    It lapses after `PASSWORD_RESET_TIMEOUT`, or as soon as the user signs in or changes password.
    """
    user_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("accounts:link", args=[user_id, default_token_generator.make_token(user)])
