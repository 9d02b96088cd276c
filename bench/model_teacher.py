"""A teacher of MODEL's language that offers the ANSWERS named after it, and no others."""

import json
import sys
from pathlib import Path
from typing import Any


def find_counterexample(target: Any, hypothesis: Any) -> list[str] | None:
    target_state, hypothesis_state = set(target["accepting"]), set(hypothesis["accepting"])
    words: dict[tuple[int, int], tuple[str, ...]] = {(target["initial"], hypothesis["initial"]): ()}
    queue = list(words)
    for left, right in queue:
        if (left in target_state) != (right in hypothesis_state):
            return list(words[left, right])
        pairs = zip(target["transitions"][left], hypothesis["transitions"][right], strict=True)
        for symbol, pair in zip(target["alphabet"], pairs, strict=True):
            if pair not in words:
                words[pair] = (*words[left, right], symbol)
                queue.append(pair)
    return None


def main() -> None:
    target = json.loads(Path(sys.argv[1]).read_text())
    accepting = set(target["accepting"])
    print(json.dumps({"alphabet": target["alphabet"], "answers": sys.argv[2:]}), flush=True)
    for request in map(json.loads, sys.stdin):
        if request["query"] == "equivalence":
            print(json.dumps({"counterexample": find_counterexample(target, request["hypothesis"])}), flush=True)
            continue
        state = target["initial"]
        for symbol in request["word"]:
            state = target["transitions"][state][target["alphabet"].index(symbol)]
        print(json.dumps({"accepted": state in accepting}), flush=True)


if __name__ == "__main__":
    main()
