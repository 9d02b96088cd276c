"""Learns MODEL with AALpy's LEARNER (KV, Lstar or Lsharp) and its perfect oracle, and prints the cost as JSON."""

import importlib
import json
import sys
import time
from pathlib import Path
from typing import Any


def learn_mealy(aalpy: Any, learner: str, model: Any) -> dict[str, Any]:
    """The cost is resets plus steps, behind AALpy's own cache. Its oracle's time is left out."""
    alphabet, rows = model["alphabet"], enumerate(zip(model["outputs"], model["transitions"], strict=True))
    setup = {q: dict(zip(alphabet, zip(*row, strict=True), strict=True)) for q, row in rows}
    system = aalpy.AutomatonSUL(aalpy.MealyMachine.from_state_setup(setup))
    oracle = aalpy.PerfectKnowledgeEqOracle(alphabet, system, aalpy.MealyMachine.from_state_setup(setup))
    totals = {"cost": 0.0, "seconds": 0.0}

    def count_queries(function: Any, key: str) -> Any:
        def call(*arguments: Any) -> Any:
            started = time.process_time() if key == "seconds" else 0
            result = function(*arguments)
            totals[key] += started - time.process_time() if key == "seconds" else 1
            return result

        return call

    system.pre, system.step = count_queries(system.pre, "cost"), count_queries(system.step, "cost")
    oracle.find_cex = count_queries(oracle.find_cex, "seconds")
    started = time.process_time()
    learned = getattr(aalpy.learning_algs, f"run_{learner}")(alphabet, system, oracle, "mealy", print_level=0)
    seconds = totals["seconds"] + time.process_time() - started
    return {"states": learned.size, "cost": int(totals["cost"]), "seconds": seconds}


def learn_dfa(aalpy: Any, learner: str, model: Any) -> dict[str, Any]:
    alphabet, accepting = model["alphabet"], set(model["accepting"])
    rows = enumerate(model["transitions"])
    target = aalpy.Dfa.from_state_setup({q: (q in accepting, dict(zip(alphabet, row, strict=True))) for q, row in rows})
    system = aalpy.AutomatonSUL(aalpy.Dfa.from_state_setup(target.to_state_setup()))
    oracle = aalpy.PerfectKnowledgeEqOracle(alphabet, system, target)
    original_query, original_adaptive_query, check = system.query, aalpy.SUL.adaptive_query, oracle.find_cex
    words: list[tuple[str, ...]] = []
    oracle_seconds: list[float] = []

    def log_query(word: tuple[str, ...]) -> Any:
        words.append(tuple(word))
        return original_query(word)

    def log_adaptive_query(wrapper: Any, word: list[str], tree: Any) -> Any:
        inputs, outputs = original_adaptive_query(wrapper, word, tree)
        words.append(tuple(inputs))
        return inputs, outputs

    def measure_time(hypothesis: Any) -> Any:
        started = time.process_time()
        counterexample = check(hypothesis)
        oracle_seconds.append(time.process_time() - started)
        words.append(tuple(counterexample or ()))
        return counterexample

    system.query, aalpy.SUL.adaptive_query, oracle.find_cex = log_query, log_adaptive_query, measure_time
    started = time.process_time()
    learned = getattr(aalpy.learning_algs, f"run_{learner}")(alphabet, system, oracle, "dfa", print_level=0)
    seconds = time.process_time() - started - sum(oracle_seconds)
    # One query tells AALpy the label of every prefix, where a yes or no tells one word's.
    labelled = {word[:end] for word in words for end in range(len(word) + 1)}
    counts = {"states": learned.size, "labelled_words": len(labelled), "equivalence_queries": len(oracle_seconds)}
    return {**counts, "seconds": seconds}


def main() -> None:
    learner, path = sys.argv[1:]
    model = json.loads(Path(path).read_text())
    learn = learn_mealy if model.get("kind") == "mealy" else learn_dfa
    print(json.dumps(learn(importlib.import_module("aalpy"), learner, model)))


if __name__ == "__main__":
    main()
