import json

import solution

# number, numeral, weight, hidden
CASES = [
    (1, "I", 1, False),
    (27, "XXVII", 1, False),
    (4, "IV", 1, False),
    (1666, "MDCLXVI", 1, False),
    (1994, "MCMXCIV", 2, False),
    (49, "XLIX", 2, True),
    (444, "CDXLIV", 2, True),
    (3000, "MMM", 1, True),
    (3888, "MMMDCCCLXXXVIII", 1, True),
    (3999, "MMMCMXCIX", 2, True),
]

tests = []
for number, numeral, weight, hidden in CASES:
    row = {"name": f"to_roman({number})", "points": weight, "hidden": hidden, "expected": repr(numeral)}
    try:
        actual = solution.to_roman(number)
    except Exception as error:
        row.update(passed=False, message=f"raised {type(error).__name__}: {error}")
    else:
        row.update(passed=actual == numeral, actual=repr(actual))
        if not row["passed"]:
            row["message"] = f"expected {numeral!r} got {actual!r}"
    tests.append(row)

failures = [{"test": row["name"], "message": row["message"]} for row in tests if not row["passed"]]
report = {"passed": len(tests) - len(failures), "failed": len(failures), "failures": failures, "tests": tests}
print(json.dumps(report))
exit(1 if failures else 0)
