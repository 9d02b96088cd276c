"""A teacher of the words over a and b that end in abb. Run: dfalearn query --teacher 'python3 teacher.py'."""

import json
import sys
from collections import deque
from typing import Any

ALPHABET = ["a", "b"]
# State q has just read the first q letters of abb.
TRANSITIONS = [[1, 0], [1, 2], [1, 3], [1, 0]]
ACCEPTING = {3}


def accepts(word: list[str]) -> bool:
    state = 0
    for symbol in word:
        state = TRANSITIONS[state][ALPHABET.index(symbol)]
    return state in ACCEPTING


def smallest_counterexample(hypothesis: dict[str, Any]) -> list[str] | None:
    """Search both automata at once, breadth first and with the letters in order."""
    accepting = set(hypothesis["accepting"])
    start = (0, hypothesis["initial"])
    queue: deque[tuple[tuple[int, int], list[str]]] = deque([(start, [])])
    seen = {start}
    while queue:
        (target_state, hypothesis_state), word = queue.popleft()
        if (target_state in ACCEPTING) != (hypothesis_state in accepting):
            return word
        for index, symbol in enumerate(ALPHABET):
            pair = (TRANSITIONS[target_state][index], hypothesis["transitions"][hypothesis_state][index])
            if pair not in seen:
                seen.add(pair)
                queue.append((pair, [*word, symbol]))
    return None


def send_message(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)


send_message({"alphabet": ALPHABET, "answers": ["smallest-counterexample", "membership"]})
for line in sys.stdin:
    request = json.loads(line)
    if request["query"] == "membership":
        send_message({"accepted": accepts(request["word"])})
    else:
        send_message({"counterexample": smallest_counterexample(request["hypothesis"])})
