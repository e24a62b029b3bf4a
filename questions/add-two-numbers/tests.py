import json

import solution

CASES = [(2, 3, 5), (0, 0, 0), (-7, -8, -15), (-4, 1.5, -2.5), (10**20, 1, 10**20 + 1)]

failures = []
for a, b, expected in CASES:
    actual = solution.add(a, b)
    if actual != expected:
        failures.append({"test": f"add({a}, {b})", "message": f"expected {expected!r} got {actual!r}"})

print(json.dumps({"passed": len(CASES) - len(failures), "failed": len(failures), "failures": failures}))
exit(1 if failures else 0)
