import re

import pytest
from django.core.management import CommandError, call_command

from truemark.api.models import Token
from truemark.api.tokens import MAX_TOKENS, TokenRefused, create_token, owner_of

PAGE = "/api/tokens/"


def test_a_token_is_shown_once_and_stored_hashed(client, room):
    client.force_login(room.ta)
    made = client.post(PAGE, {"name": "<b>site</b>"})
    secret = re.search(r'value="(tm_[^"]+)"', made.text)[1]
    assert "no-store" in made["Cache-Control"]
    assert "<b>" not in made.text
    assert secret[3:-4] not in client.get(PAGE).text + str(Token.objects.values().get())
    assert owner_of(secret) == room.ta
    assert Token.objects.get().used_at


def test_reloading_the_form_makes_no_second_token(client, room):
    client.force_login(room.ta)
    client.post(PAGE, {"name": "site"})
    assert "already named" in client.post(PAGE, {"name": " site "}).text
    assert Token.objects.count() == 1


def test_only_its_owner_sees_and_revokes_a_token(client, room):
    secret = create_token(room.ta, "grading-bot")
    revoke = f"{PAGE}{Token.objects.get().pk}/revoke/"
    assert client.get(PAGE).url.startswith("/sign-in/")
    client.force_login(room.instructor)
    assert "grading-bot" not in client.get(PAGE).text
    assert client.post(revoke).status_code == 404
    client.force_login(room.ta)
    assert client.get(revoke).status_code == 405
    assert owner_of(secret)
    client.post(revoke)
    assert owner_of(secret) is None


@pytest.mark.parametrize("name", [" ", "x" * 61, "a\0", "\udcff"])
def test_a_bad_name_is_refused(room, name):
    with pytest.raises(TokenRefused, match="name"):
        create_token(room.ta, name)


def test_an_account_has_only_so_many_tokens(room):
    for number in range(MAX_TOKENS):
        create_token(room.ta, str(number))
    with pytest.raises(TokenRefused, match="Revoke one"):
        create_token(room.ta, "more")


def test_the_command_creates_lists_and_revokes(room, capsys):
    def run(action, username=room.ta.username):
        call_command("api_token", action, username, "site")
        return capsys.readouterr().out.strip()

    secret = run("create", room.ta.username.upper())
    assert run("list") == f"site\t…{secret[-4:]}\tnever used"
    assert owner_of(secret) == room.ta
    run("revoke")
    assert owner_of(secret) is None
    with pytest.raises(CommandError, match="no token named"):
        run("revoke")
    with pytest.raises(CommandError, match="No account"):
        run("create", "nobody")
