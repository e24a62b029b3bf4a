class InsufficientFunds(Exception):
    """The account holds less than the amount asked for."""


class Account:
    def __init__(self, balance=0):
        self.balance = balance

    def deposit(self, amount):
        pass

    def withdraw(self, amount):
        pass

    def transfer(self, amount, other):
        pass
