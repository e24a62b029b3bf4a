"""Django's database sessions and password sign-in, with the two look-ups of every request prepared."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from truemark.accounts.models import User
from truemark.prepared import prepared


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        for session in _session(self.session_key or ""):
            if session.expire_date > timezone.now():
                return self.decode(session.session_data)
        return super().load()  # Which also forgets the key.


class PasswordBackend(ModelBackend):
    def get_user(self, user_id: Any) -> User | None:
        return next((user for user in _user(user_id) if self.user_can_authenticate(user)), None)


@prepared
def _session(key: str) -> QuerySet[Session]:
    return Session.objects.filter(pk=key)


@prepared
def _user(pk: int) -> QuerySet[User]:
    return User.objects.filter(pk=pk)
