import calendar
import unittest

import solution


class LeapYearTest(unittest.TestCase):
    def test_2024_is_a_leap_year(self):
        self.assertEqual(solution.is_leap(2024), True)

    def test_2023_is_not(self):
        self.assertEqual(solution.is_leap(2023), False)

    def test_2022_is_even_but_not_a_leap_year(self):
        self.assertEqual(solution.is_leap(2022), False)

    def test_1900_is_not(self):
        self.assertEqual(solution.is_leap(1900), False)

    def test_2000_is_a_leap_year(self):
        self.assertEqual(solution.is_leap(2000), True)

    def test_hidden_every_year_of_two_cycles(self):
        for year in range(1600, 2401):
            self.assertEqual(solution.is_leap(year), calendar.isleap(year), f"is_leap({year})")


if __name__ == "__main__":
    unittest.main()
