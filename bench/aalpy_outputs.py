"""Runs one of AALpy's learners on Mealy traces: ALGORITHM TRAIN [TEST], in JSON Lines. Prints the result as JSON."""

import json
import sys
from typing import Any

from aalpy.learning_algs import run_EDSM, run_GSM, run_RPNI


def read_traces(path: str) -> list[tuple[list[str], list[str]]]:
    with open(path) as file:
        return [(row["inputs"], row["outputs"]) for row in map(json.loads, file)]


def learn_machine(algorithm: str, traces: list[tuple[list[str], list[str]]]) -> Any:
    if algorithm == "gsm":
        steps = [list(zip(inputs, outputs, strict=True)) for inputs, outputs in traces]
        return run_GSM(steps, output_behavior="mealy", transition_behavior="deterministic", data_format="io_traces")
    # These two take each prefix with its last output.
    prefixes = {tuple(inputs[: end + 1]): outputs[end] for inputs, outputs in traces for end in range(len(inputs))}
    run = run_RPNI if algorithm == "rpni" else run_EDSM
    return run(list(prefixes.items()), automaton_type="mealy", print_info=False)


def main() -> None:
    model = learn_machine(sys.argv[1], read_traces(sys.argv[2]))

    def matches_trace(inputs: list[str], outputs: list[str]) -> bool:
        state = model.initial_state
        for given, expected in zip(inputs, outputs, strict=True):
            if given not in state.transitions or state.output_fun.get(given) != expected:
                return False
            state = state.transitions[given]
        return True

    test = read_traces(sys.argv[3]) if sys.argv[3:] else []
    print(
        json.dumps(
            {"states": len(model.states), "accuracy": sum(matches_trace(*row) for row in test) / max(len(test), 1)}
        )
    )


if __name__ == "__main__":
    main()
