"""A system with state. Run: dfalearn query --teacher 'python3 turnstile.py'."""

import json
import sys

print(json.dumps({"alphabet": ["coin", "push"], "answers": ["step"]}), flush=True)
paid = False
for line in sys.stdin:
    request, reply = json.loads(line), {}
    if request["query"] == "step":
        reply["output"] = "thanks" if request["input"] == "coin" else "open" if paid else "locked"
    paid = request.get("input") == "coin"
    print(json.dumps(reply), flush=True)
