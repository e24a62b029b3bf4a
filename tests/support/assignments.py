"""Assignments for tests, with their times given in hours from now."""

from datetime import timedelta

from django.utils import timezone

from truemark.assignments.models import Assignment, Item


def in_hours(hours):
    return timezone.now() + timedelta(hours=hours)


def make_assignment(*questions, **fields):
    fields = {"title": "Lab", "opens_at": in_hours(-100)} | fields
    assignment = Assignment.objects.create(course=questions[0].course, **fields)
    for position, question in enumerate(questions):
        Item.objects.create(assignment=assignment, question=question, position=position, points=7)
    return assignment
