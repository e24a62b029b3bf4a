"""Proof that a person reads the mail of the address on their account."""

from django.conf import settings
from django.core import signing
from django.urls import reverse

from truemark.accounts.models import User


def confirmation_path(user: User) -> str:
    return reverse("invitations:confirm_email", args=[_signer(user).sign("email")])


def confirms(user: User, token: str) -> bool:
    try:
        _signer(user).unsign(token, max_age=settings.PASSWORD_RESET_TIMEOUT)
    except signing.BadSignature:
        return False
    return True


def _signer(user: User) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"truemark.email:{user.pk}:{user.email}", sep="~")
