"""One spelling for each username, however it was typed."""

import unicodedata
from collections.abc import Mapping

from django.http import HttpRequest


def canonical_username(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().lower()


def attempted_username(request: HttpRequest, credentials: Mapping[str, str] | None) -> str:
    """The name that the lock-out counts, so that changing its case buys no more guesses."""
    typed = (credentials or {}).get("username") or request.POST.get("username") or ""
    return canonical_username(typed).replace("\0", "")[:150]
