"""Counterexamples and time of the learners from smallest counterexamples."""

import json
import math
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Run, median_run, parser, print_table, run

# A transition table, and the accepting states.
Automaton = tuple[list[list[int]], list[int]]


def build_lock(states: int) -> Automaton:
    """Four letters, of which a wrong one resets."""
    draw = random.Random(1)
    rows = [[0] * 4 for _ in range(states - 1)]
    for state, row in enumerate(rows):
        row[draw.randrange(4)] = state + 1
    return [*rows, [states - 1] * 4], [states - 1]


def build_divisible(states: int) -> Automaton:
    divisor = states | 1
    return [[2 * rest % divisor, (2 * rest + 1) % divisor] for rest in range(divisor)], [0]


def build_single_accepting(states: int) -> Automaton:
    draw = random.Random(1)
    return [[(state + 1) % states, draw.randrange(states)] for state in range(states)], [states // 2]


def build_permutation(states: int) -> Automaton:
    draw = random.Random(1)
    columns = [draw.sample(range(states), states) for _ in range(2)]
    return [list(row) for row in zip(*columns, strict=True)], draw.sample(range(states), states // 2)


def build_ladder(states: int) -> Automaton:
    """Every short word, and the number i in binary followed by i zeros."""
    leaves = states // 2
    first, dead = leaves - 1, 2 * leaves - 1
    tree = [[2 * state + 1, 2 * state + 2] for state in range(first)]
    level_count = [[first + level - 1 if level else dead, dead] for level in range(leaves)]
    return [*tree, *level_count, [dead, dead]], list(range(first + 1))


FAMILIES: dict[str, Callable[[int], Automaton]] = {
    "lock": build_lock,
    "divisible": build_divisible,
    "one accepting state": build_single_accepting,
    "permutations": build_permutation,
    "ladder": build_ladder,
}


class Bench:
    def __init__(self, command: Path, directory: Path) -> None:
        self.command = command
        self.target = directory / "target.json"

    def save(self, automaton: Automaton) -> None:
        rows, accepting = automaton
        header = {"format": "dfalearn", "version": 1, "kind": "dfa", "initial": 0}
        alphabet = [str(symbol) for symbol in range(len(rows[0]))]
        self.target.write_text(
            json.dumps({**header, "alphabet": alphabet, "accepting": accepting, "transitions": rows})
        )

    def draw(self, states: int, symbols: int, seed: int = 1) -> None:
        options = ["--states", states, "--symbols", symbols, "--seed", seed, "-o", self.target]
        run([self.command, "generate", "random", *options])

    def learn(self, algorithm: str = "redirect-tree", repeats: int = 1) -> Run:
        command = [self.command, "query", "--target", self.target, "--algorithm", algorithm, "--json"]
        return median_run(command, repeats)

    def compare(self, name: str, symbols: int) -> list[object]:
        tree, published = self.learn().json(), self.learn("redirect").json()["counterexamples"]
        states, count = tree["states"], tree["counterexamples"]
        scale = (symbols - 1) * states * math.log2(states)
        return [name, f"{states:,}", symbols, f"{published:,}", f"{count:,}", f"{count / scale:.2f}"]

    def counterexamples(self) -> Iterator[list[object]]:
        for states, symbols in [(250, 2), (1000, 2), (250, 10), (1000, 10)]:
            self.draw(states, symbols)
            yield self.compare("random", symbols)
        for name, family in FAMILIES.items():
            for states in [256, 1024] if family is build_ladder else [256]:
                automaton = family(states)
                self.save(automaton)
                yield self.compare(name, len(automaton[0][0]))

    def worst_of_many(self) -> Iterator[list[object]]:
        for symbols in [2, 10]:
            ratios = []
            for seed in range(200):
                self.draw(250, symbols, seed)
                ratios.append(self.learn().json()["counterexamples"] / ((symbols - 1) * 250 * math.log2(250)))
            yield [symbols, f"{sum(ratios) / len(ratios):.3f}", f"{max(ratios):.3f}"]

    def timed(self, name: str, repeats: int = 3) -> list[object]:
        process_result = self.learn(repeats=repeats)
        report = process_result.json()
        counts = [f"{report[key]:,}" for key in ["states", "counterexamples"]]
        return [name, *counts, f"{process_result.cpu_seconds:.2f}", f"{process_result.megabytes:.0f}"]

    def speed(self, largest: int) -> Iterator[list[object]]:
        for states, symbols in [(10_000, 2), (100_000, 2), (100_000, 10), (largest, 2)]:
            self.draw(states, symbols)
            yield self.timed(f"random, k = {symbols}", 3 if states * symbols < 1_000_000 else 1)
        for name in ["divisible", "one accepting state"]:
            self.save(FAMILIES[name](100_000))
            yield self.timed(name)

    def run_hill_climb(self, states: int, steps: int) -> int:
        """The most counterexamples found by changing one transition or label at a time."""
        draw = random.Random(1)
        best: Automaton = ([[draw.randrange(states) for _ in range(2)] for _ in range(states)], [0])
        maximum = 0
        for _ in range(steps):
            rows, accepting = [row[:] for row in best[0]], set(best[1])
            if draw.random() < 0.2:
                accepting ^= {draw.randrange(states)}
            else:
                draw.choice(rows)[draw.randrange(2)] = draw.randrange(states)
            self.save((rows, sorted(accepting)))
            count = self.learn().json()["counterexamples"]
            if count >= maximum:
                best, maximum = (rows, sorted(accepting)), count
        return maximum


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--largest", type=int, default=1_000_000, help="states of the largest random target")
    options.add_argument("--steps", type=int, default=5_000, help="steps of each search for a bad target")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        bench = Bench(arguments.dfalearn, Path(directory))
        headings = ["Target", "n", "k", "`redirect`", "`redirect-tree`", "tree ÷ ((k−1) n lg n)"]
        print_table(headings, bench.counterexamples())
        print_table(["k", "Mean ratio of 200 random targets, n = 250", "Largest"], bench.worst_of_many())
        print_table(["Target", "States", "Counterexamples", "CPU s", "MB"], bench.speed(arguments.largest))
        search_results = ([states, bench.run_hill_climb(states, arguments.steps)] for states in [16, 32])
        print_table(["States", "Most counterexamples found by hill climbing"], search_results)


if __name__ == "__main__":
    main()
