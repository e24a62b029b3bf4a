"""Ordinary coursework: name -> (a right submission, its checks, and edits that each make it wrong)."""

from tests.support.honest_scenarios import behaviour, values  # noqa: F401
from tests.support.honest_scenarios.table import SCENARIOS

__all__ = ["SCENARIOS"]
