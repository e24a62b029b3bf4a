SCENARIOS = {}


def scenario(name, code, checks, *slips):
    SCENARIOS[name] = (code, checks, slips)
