"""A login that accepts a wrong password now and then. Run: dfalearn query --teacher 'python3 login.py 0.02'."""

import json
import random
import sys

bypass_probability, rng, is_logged_in = float(sys.argv[1]), random.Random(0), False
print(json.dumps({"alphabet": ["good", "bad", "get"], "answers": ["step"]}), flush=True)
for line in sys.stdin:
    symbol, reply = json.loads(line).get("input"), {}
    if symbol is None:
        is_logged_in = False
    elif symbol == "get":
        reply["output"] = "200" if is_logged_in else "401"
    elif symbol == "good" or rng.random() < bypass_probability:
        is_logged_in, reply["output"] = True, "200"
    else:
        reply["output"] = "403"
    print(json.dumps(reply), flush=True)
