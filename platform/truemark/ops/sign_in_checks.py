"""Mail and campus sign-in that are only half set up."""

import re
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import checks

from truemark.ops.checks import TAG

_SITE = re.compile(r"https?://[^/?#@\s]+")
_SAFE_ISSUER = re.compile(r"https://\S+|http://(localhost|127\.0\.0\.1)(:\d+)?(/\S*)?")


@checks.register(TAG)
def sign_in_is_fully_set_up(**kwargs: Any) -> list[checks.CheckMessage]:
    return [checks.Error(fault, hint=remedy, id="truemark.E010") for fault, remedy in sign_in_faults()]


def sign_in_faults() -> Iterator[tuple[str, str]]:
    """Each fault with its remedy."""
    oidc, url = settings.TRUEMARK_OIDC, settings.TRUEMARK_URL
    if (url or settings.TRUEMARK_SENDS_MAIL or any(oidc.values())) and not _SITE.fullmatch(url):
        yield (
            "Links need the site's address, and TRUEMARK_URL does not give it.",
            "Set TRUEMARK_URL to the address that students open, such as https://code.example.edu.",
        )
    if settings.TRUEMARK_SENDS_MAIL and "@" not in settings.DEFAULT_FROM_EMAIL:
        yield "Mail has no sender.", "Set EMAIL_FROM to an address that your mail server may send from."
    if any(oidc.values()) and (missing := [name for name, value in oidc.items() if not value]):
        yield "Campus sign-in is half set up.", f"Set {' and '.join(missing)} too."
    if oidc["OIDC_ISSUER"] and not _SAFE_ISSUER.fullmatch(oidc["OIDC_ISSUER"]):
        yield (
            "OIDC_ISSUER is not an https address, so the provider's answers could be forged.",
            "Give the provider's issuer, such as https://login.example.edu.",
        )
