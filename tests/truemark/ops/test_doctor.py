import json

import pytest

from truemark.ops.diagnosis import check_data_folder, check_database, check_redis, judge_redis_version


def test_a_ready_host_passes_without_any_set_up(site):
    findings = [json.loads(line) for line in site.manage("doctor", "--json").splitlines()]
    names = " ".join(finding["name"] for finding in findings).lower()
    assert all(name in names for name in ("sandbox", "python", "java", "junit", "redis", "database"))
    assert not site.data.exists()


def test_each_fault_comes_with_its_remedy(site):
    site.environment |= {"PATH": str(site.folder), "TRUEMARK_PYTHON": "no-python", "DATABASE_URL": "?"}
    finished = site.run("doctor")
    assert finished.returncode == 1
    for remedy in ("Set TRUEMARK_PYTHON", "install redis-server", "postgres://USER"):
        assert remedy in finished.stdout


def test_running_servers_are_reported(postgres_server, redis_server, django_db_blocker, tmp_path):
    with django_db_blocker.unblock():
        assert check_database(postgres_server.url("postgres"), tmp_path).detail.startswith("PostgreSQL 1")
    assert check_redis(redis_server.url).ok


def test_a_missing_database_is_named_but_not_the_password(postgres_server, django_db_blocker, tmp_path):
    with django_db_blocker.unblock():
        finding = check_database(postgres_server.url("absent").replace("@", ":hunter2@"), tmp_path)
    assert not finding.ok
    assert "absent" in finding.detail
    assert "hunter2" not in repr(finding)


def test_a_stopped_or_misspelt_redis_is_a_fault(tmp_path):
    assert "Start the server" in check_redis(f"unix://{tmp_path}/none.sock").remedy
    assert "redis://HOST" in check_redis("my-redis").remedy


@pytest.mark.parametrize(("version", "ok"), [("6.0.16", False), ("6.2.0", True), ("10.0.1", True)])
def test_redis_must_be_recent(version, ok):
    assert judge_redis_version(version, "").ok is ok


def test_a_file_in_the_way_of_the_data_folder_is_a_fault(tmp_path):
    (tmp_path / "file").touch()
    assert check_data_folder(tmp_path / "new/data").ok
    assert not check_data_folder(tmp_path / "file/data").ok
