def edit_distance(a, b):
    previous = list(range(len(b) + 1))
    for i, from_a in enumerate(a, 1):
        row = [i]
        for j, from_b in enumerate(b, 1):
            row.append(min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (from_a != from_b)))
        previous = row
    return previous[-1]
