"""The pages that show grades, to staff and to students."""
