input()
measurements = [float(word) for word in input().split()]
print(f"{mean(measurements):.6f}\n{spread(measurements):.6f}")
