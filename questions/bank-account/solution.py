class InsufficientFunds(Exception):
    """The account holds less than the amount asked for."""


class Account:
    def __init__(self, balance=0):
        self.balance = balance
        self.history = []

    def deposit(self, amount):
        self._require_positive(amount)
        self._change(amount)

    def withdraw(self, amount):
        self._require_positive(amount)
        if amount > self.balance:
            raise InsufficientFunds(f"{amount} is more than {self.balance}")
        self._change(-amount)

    def transfer(self, amount, other):
        self.withdraw(amount)
        other.deposit(amount)

    def _require_positive(self, amount):
        if amount <= 0:
            raise ValueError("the amount must be positive")

    def _change(self, amount):
        self.balance += amount
        self.history.append(amount)
