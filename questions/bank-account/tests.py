import unittest

import solution
from truemark import hidden, points


class Everyday(unittest.TestCase):
    def setUp(self):
        self.account = solution.Account(500)

    def test_an_account_opens_empty_by_default(self):
        self.assertEqual(solution.Account().balance, 0)

    def test_deposit(self):
        self.account.deposit(250)
        self.assertEqual(self.account.balance, 750)

    def test_withdraw(self):
        self.account.withdraw(100)
        self.assertEqual(self.account.balance, 400)

    def test_history_lists_changes_in_order(self):
        self.account.deposit(250)
        self.account.withdraw(100)
        self.assertEqual(self.account.history, [250, -100])

    def test_an_overdraft_is_refused(self):
        with self.assertRaises(solution.InsufficientFunds):
            self.account.withdraw(501)
        self.assertEqual(self.account.balance, 500)

    @points(2)
    def test_transfer(self):
        other = solution.Account(10)
        self.account.transfer(200, other)
        self.assertEqual((self.account.balance, other.balance), (300, 210))


@hidden
class EdgeCases(unittest.TestCase):
    def setUp(self):
        self.account, self.other = solution.Account(500), solution.Account()

    def assert_nothing_changed(self):
        self.assertEqual((self.account.balance, self.account.history), (500, []))
        self.assertEqual((self.other.balance, self.other.history), (0, []))

    def test_the_whole_balance_can_be_withdrawn(self):
        self.account.withdraw(500)
        self.assertEqual(self.account.balance, 0)

    def test_each_account_has_its_own_history(self):
        self.account.transfer(1, self.other)
        self.assertEqual((self.account.history, self.other.history), ([-1], [1]))

    def test_amounts_must_be_positive(self):
        for amount in (0, -5):
            self.assertRaises(ValueError, self.account.deposit, amount)
            self.assertRaises(ValueError, self.account.withdraw, amount)
            self.assertRaises(ValueError, self.account.transfer, amount, self.other)
        self.assert_nothing_changed()

    @points(2)
    def test_a_refused_transfer_changes_nothing(self):
        with self.assertRaises(solution.InsufficientFunds):
            self.account.transfer(501, self.other)
        self.assert_nothing_changed()
