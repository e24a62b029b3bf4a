from pathlib import Path

import pytest
from django.core.checks import run_checks

from truemark.ops.checks import TAG, file_system_of


def problems():
    messages = run_checks(tags=[TAG], include_deployment_checks=True)
    assert all(message.hint for message in messages)
    return [message.id.removeprefix("truemark.") for message in messages]


@pytest.mark.parametrize(
    ("setting", "value", "expected"),
    [
        ("ALLOWED_HOSTS", ["Code.example.edu", ".example.edu", "[::1]", "*"], []),
        ("ALLOWED_HOSTS", ["https://code.example.edu", "code.example.edu:8000"], ["E001", "E001"]),
        ("SECRET_KEY", "changeme", ["E002"]),
        ("DEBUG", True, ["W001"]),
    ],
)
def test_mistaken_settings_get_a_hint(settings, setting, value, expected):
    setattr(settings, setting, value)
    assert problems() == expected


def test_an_open_data_folder_gets_a_warning(settings, tmp_path):
    settings.TRUEMARK_DATA = tmp_path
    tmp_path.chmod(0o755)
    assert problems() == ["W002"]


def test_the_deepest_mount_decides_the_file_system():
    mounts = "/dev/sda / ext4 rw 0 0\nfiler:/x /my\\040home nfs4 rw 0 0\n"
    assert file_system_of(Path("/my home/data/db"), mounts) == "nfs4"
    assert file_system_of(Path("/my home2/db"), mounts) == "ext4"
