def mean(values):
    return 0


def spread(values):
    return 0
