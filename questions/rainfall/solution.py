def main():
    readings = []
    while (line := input()) != "done":
        if float(line) >= 0:
            readings.append(float(line))
    if readings:
        print(f"Average: {sum(readings) / len(readings):.1f}")
    else:
        print("No readings")
