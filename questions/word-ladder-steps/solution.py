from collections import deque
from string import ascii_lowercase

start, goal = input().split()
unused = {input() for _ in range(int(input()))} - {start}

steps = {start: 0}
waiting = deque([start])
while waiting:
    word = waiting.popleft()
    for at in range(len(word)):
        for letter in ascii_lowercase:
            neighbour = word[:at] + letter + word[at + 1 :]
            if neighbour in unused:
                unused.remove(neighbour)
                steps[neighbour] = steps[word] + 1
                waiting.append(neighbour)

print(steps.get(goal, "impossible"))
