"""Learns the services of examples/services, and runs exported suites on the mutants of the Mealy machines in MODELS."""

import json
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from measure import ROOT, parser, print_table, run

MAX_STATES = 20

Mutation = tuple[int, int, int]


def learn_services(dfalearn: Path, names: list[str]) -> Iterator[list[object]]:
    for system in sorted((ROOT / "examples/services").glob("*.toml")):
        if system.stem in names:
            process = run([dfalearn, "query", "--system", system, "--json"])
            report, line_count = process.json(), len(system.read_text().splitlines())
            counts = [report[key] for key in ["states", "guarantee", "resets", "steps", "last_change"]]
            yield [system.stem, line_count, *counts, f"{process.wall_seconds:.1f}", f"{process.cpu_seconds:.1f}"]


def is_equivalent(model: dict[str, Any], mutation: Mutation) -> bool:
    """Whether redirecting one transition leaves the behaviour unchanged, by a search of the product."""
    targets, outputs = model["transitions"], model["outputs"]
    pairs = [(model["initial"], model["initial"])]
    for original, mutant in pairs:
        if outputs[original] != outputs[mutant]:
            return False
        for symbol, target in enumerate(targets[mutant]):
            pair = (targets[original][symbol], mutation[2] if (mutant, symbol) == mutation[:2] else target)
            if pair not in pairs:
                pairs.append(pair)
    return True


def count_mutants(model: dict[str, Any], tests: list[list[int]]) -> tuple[int, int]:
    """Return the number of mutants that behave differently, and the number of those that pass every test."""
    targets, outputs = model["transitions"], model["outputs"]
    suffixes: dict[tuple[int, int], list[list[int]]] = {}
    for test in tests:
        state, visited = model["initial"], set()
        for index, symbol in enumerate(test):
            if (state, symbol) not in visited:
                visited.add((state, symbol))
                suffixes.setdefault((state, symbol), []).append(test[index + 1 :])
            state = targets[state][symbol]

    def detects(suffix: list[int], mutation: Mutation) -> bool:
        original, mutant = targets[mutation[0]][mutation[1]], mutation[2]
        for symbol in suffix:
            if outputs[original][symbol] != outputs[mutant][symbol]:
                return True
            original = targets[original][symbol]
            mutant = mutation[2] if (mutant, symbol) == mutation[:2] else targets[mutant][symbol]
        return False

    mutant_count = missed_count = 0
    for state, symbol in product(range(len(targets)), range(len(model["alphabet"]))):
        # Any test that takes a transition detects each other output on it.
        mutant_count += len(model["output_alphabet"]) - 1
        missed_count += ((state, symbol) not in suffixes) * (len(model["output_alphabet"]) - 1)
        for target in set(range(len(targets))) - {targets[state][symbol]}:
            mutation = (state, symbol, target)
            is_detected = any(detects(suffix, mutation) for suffix in suffixes.get((state, symbol), []))
            is_missed = not is_detected and not is_equivalent(model, mutation)
            mutant_count, missed_count = mutant_count + is_detected + is_missed, missed_count + is_missed
    return mutant_count, missed_count


def run_suites(dfalearn: Path, paths: list[Path], saved: Path) -> Iterator[list[Any]]:
    for path in paths:
        run([dfalearn, "convert", path, "-o", saved])
        model = json.loads(saved.read_text())
        if len(model["transitions"]) > MAX_STATES:
            continue
        process = run([dfalearn, "generate", "tests", path], check=False)
        if process.status != 0:
            print(f"{path.name}: {process.stderr.strip()}")
            continue
        tests = [list(map(model["alphabet"].index, json.loads(line)["inputs"])) for line in process.stdout.splitlines()]
        yield [len(tests), sum(map(len, tests)), *count_mutants(model, tests)]


def main() -> None:
    argument_parser = parser(__doc__)
    argument_parser.add_argument("models", type=Path, nargs="*", help="Mealy machines in DOT")
    argument_parser.add_argument("--services", nargs="*", default=["git", "radicale", "shop", "smtp_starttls"])
    arguments = argument_parser.parse_args()
    headings = ["Service", "Lines", "States", "Guarantee", "Resets", "Steps", "Last change", "Seconds", "CPU seconds"]
    print_table(headings, learn_services(arguments.dfalearn, arguments.services))
    with tempfile.TemporaryDirectory() as directory:
        rows = list(run_suites(arguments.dfalearn, arguments.models, Path(directory) / "model.json"))
    if rows:
        tests, steps, mutants, missed = zip(*rows, strict=True)
        totals = [len(rows), max(tests), max(steps), sum(mutants), sum(missed)]
        print_table(["Models", "Most tests", "Most inputs", "Mutants", "Missed"], [totals])


if __name__ == "__main__":
    main()
