import pytest
from django.test import Client

from tests.factories import make_classroom
from truemark.api.tokens import create_token


@pytest.fixture
def room(db, redis):
    return make_classroom()


@pytest.fixture
def client_of():
    def make(user, name="test"):
        return Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {create_token(user, name)}"}
        )

    return make
