"""Who knocks, and the groups that the table of routes names."""

ANONYMOUS = frozenset({"anonymous"})
STUDENT = frozenset({"student"})  # Owns the work that the addresses name.
OTHER_STUDENT = frozenset({"other student"})
DROPPED = frozenset({"dropped student"})
LIMITED_TA = frozenset({"TA of another section"})  # That of the other student.
TA = frozenset({"unlimited TA"})
INSTRUCTOR = frozenset({"instructor"})
PREVIEWER = frozenset({"instructor viewing as a student"})
OUTSIDER = frozenset({"instructor of another course"})

NOBODY = frozenset()
STUDENTS_STAFF = INSTRUCTOR | TA
STAFF = STUDENTS_STAFF | LIMITED_TA
STUDENT_AND_THEIR_STAFF = STUDENT | STUDENTS_STAFF
MEMBERS = STAFF | STUDENT | OTHER_STUDENT | PREVIEWER
SIGNED_IN = MEMBERS | DROPPED | OUTSIDER
ANYONE = SIGNED_IN | ANONYMOUS
