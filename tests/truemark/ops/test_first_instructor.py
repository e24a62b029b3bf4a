from truemark.accounts.models import User
from truemark.ops.first_instructor import unclaimed_first_instructor


def test_the_same_account_is_offered_until_it_has_a_password(db):
    user = unclaimed_first_instructor()
    assert not user.has_usable_password()
    assert user.memberships.get().is_instructor
    assert unclaimed_first_instructor() == user
    user.set_password("a password for a test")
    user.save()
    assert unclaimed_first_instructor() is None


def test_a_student_named_instructor_is_not_promoted(db):
    student = User.objects.create_user("instructor")
    assert unclaimed_first_instructor().username == "instructor2"
    student.refresh_from_db()
    assert not student.is_superuser
