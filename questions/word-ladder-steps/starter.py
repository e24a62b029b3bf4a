start, goal = input().split()
dictionary = [input() for _ in range(int(input()))]

# Print the fewest steps from start to goal.
