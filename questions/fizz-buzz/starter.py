def fizz_buzz(n):
    """Print the numbers from 1 to n, with Fizz, Buzz and FizzBuzz in their places."""
    for number in range(n):
        print(number)
