def mean(values):
    return sum(values) / len(values)


def spread(values):
    centre = mean(values)
    return math.sqrt(mean([(value - centre) ** 2 for value in values]))
