"""Runs AALpy's RPNI on TRAIN and TEST, both in Abbadingo format, and prints the result as JSON."""

import json
import sys

from aalpy.learning_algs import run_RPNI


def read_sample(path: str) -> list[tuple[tuple[str, ...], bool]]:
    with open(path) as file:
        rows = map(str.split, file)
        next(rows)
        return [(tuple(row[2:]), row[0] == "1") for row in rows]


def main() -> None:
    model = run_RPNI(read_sample(sys.argv[1]), automaton_type="dfa", print_info=False)

    def accepts(word: tuple[str, ...]) -> bool:
        state = model.initial_state
        for symbol in word:
            state = state and state.transitions.get(symbol)
        return bool(state and state.is_accepting)

    test = read_sample(sys.argv[2])
    accuracy = sum(accepts(word) == label for word, label in test) / len(test)
    print(json.dumps({"states": len(model.states), "accuracy": accuracy}))


if __name__ == "__main__":
    main()
