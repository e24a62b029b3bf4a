"""Code that runs inside the sandbox, in the students' Python (3.11 or later).

It is copied there as a package of another name, so it uses relative imports and the standard library alone.
Whatever it imports at the top is paid for by every fork, so it imports little.
"""
