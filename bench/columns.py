"""Formats of strings: learning from a column of valid values, beside grex.

    python bench/columns.py [--sets everyday tuning held-out] [--vega DIRECTORY] [--values 300] [--grex] [--scale]

DIRECTORY holds the data files of https://github.com/vega/vega-datasets. --grex needs the package grex, and gives it the
flags with which it makes the fewest errors on each column. Errors are the valid values rejected plus the near misses
accepted, in per cent of each. Both tools are scored by their expressions, read by Python.
"""

import itertools
import multiprocessing
import random
import re
import resource
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import column_formats as formats
from measure import parser, print_table, run

TEST_VALUES = 2000
GREX_SECONDS = 2


@dataclass(frozen=True)
class Problem:
    """Values to learn from, and others to test on."""

    train: list[str]
    valid: list[str]
    invalid: list[str]

    def accepted(self, expression: str) -> tuple[float, float]:
        """The per cent of valid values and of near misses that match."""
        matches = re.compile(expression).fullmatch
        valid, invalid = (100 * statistics.mean(bool(matches(x)) for x in part) for part in (self.valid, self.invalid))
        return valid, invalid


def count_errors(valid: float, invalid: float) -> float:
    return 100 - valid + invalid


def generate_problems(name: str, vega: Path | None, values: int, seed: int) -> Iterator[tuple[str, Problem]]:
    drawn, real = {
        "everyday": (formats.COMMON_FORMATS, {}),
        "tuning": (formats.TUNING, formats.REAL_TUNING),
        "held-out": (formats.HELD_OUT, formats.REAL_HELD_OUT),
    }[name]
    rng = random.Random(seed)
    columns = {key: ([draw(rng) for _ in range(values + TEST_VALUES)], loose) for key, (draw, loose) in drawn.items()}
    if vega:
        columns |= {key: (formats.read_real_column(vega / file, at), loose) for key, (file, at, loose) in real.items()}
    for key, (column, loose) in columns.items():
        rng.shuffle(column)
        valid = column[values : values + TEST_VALUES]
        yield key, Problem(column[:values], valid, formats.generate_near_misses(rng, valid, loose))


def learn_format(command: Path, values: list[str]) -> tuple[str, float, float, float]:
    """The expression, the per cent of new values that it is expected to accept, and the CPU and memory used."""
    with tempfile.TemporaryDirectory() as directory:
        words, model = Path(directory, "words.txt"), Path(directory, "model.json")
        words.write_text("".join(value + "\n" for value in values), encoding="utf-8")
        run_result = run(
            [command, "learn", "--positive", words, "--format", "list", "--clutter", "keep", "--json", "-o", model]
        )
        expression = run([command, "convert", model, "--to", "regex"], check=False).stdout.rstrip("\n")
    return (
        expression,
        100 * run_result.json()["expected"]["positive"]["rate"],
        run_result.cpu_seconds,
        run_result.megabytes,
    )


def try_grex(problem: Problem, flags: tuple[str, ...], result: Any) -> None:
    from grex import RegExpBuilder

    resource.setrlimit(resource.RLIMIT_CPU, (GREX_SECONDS, GREX_SECONDS))
    builder = RegExpBuilder.from_test_cases(problem.train)
    for flag in flags:
        builder = getattr(builder, "with_conversion_of_" + flag)()
    result.value = min(result.value, count_errors(*problem.accepted(builder.build())))


def find_best_grex_result(problem: Problem) -> float:
    """Each set of flags has a process of its own, since some take minutes."""
    best = multiprocessing.Value("d", 100.0, lock=False)
    classes = [("digits",), ("digits", "words"), ("words",), ("digits", "non_digits")]
    for more, kinds in itertools.product([(), ("repetitions",)], classes):
        if best.value > 0:
            process = multiprocessing.Process(target=try_grex, args=(problem, kinds + more, best))
            process.start()
            process.join()
    return float(best.value)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sets", nargs="*", default=["everyday", "tuning", "held-out"])
    options.add_argument("--vega", type=Path, help="the directory of the real columns")
    options.add_argument("--values", type=int, default=300)
    options.add_argument("--seed", type=int, default=1)
    options.add_argument("--grex", action="store_true")
    options.add_argument("--scale", action="store_true", help="also learn from 30,000 and 1,000,000 values")
    given = options.parse_args()

    def rows(name: str) -> Iterator[list[object]]:
        metrics = []
        for key, problem in generate_problems(name, given.vega, given.values, given.seed):
            expression, expected, seconds, _ = learn_format(given.dfalearn, problem.train)
            valid, invalid = problem.accepted(expression)
            peer = find_best_grex_result(problem) if given.grex else float("nan")
            metrics.append([expected, valid, invalid, count_errors(valid, invalid), peer, seconds])
            yield [key, *(f"{x:.2f}" for x in metrics[-1]), len(expression), "`" + expression[:150] + "`"]
        yield ["mean", *(f"{statistics.mean(column):.2f}" for column in zip(*metrics, strict=True)), "", ""]

    for name in given.sets:
        headings = [name, "Expected", "Valid", "Near misses", "Errors", "grex", "Seconds", "Characters", "Expression"]
        print_table(headings, rows(name))

    def measure_large_column() -> Iterator[list[object]]:
        for key, values in itertools.product(["uuid", "block", "date", "email"], [30_000, 1_000_000]):
            draw, rng = (formats.COMMON_FORMATS | formats.TUNING)[key][0], random.Random(given.seed)
            expression, _, seconds, megabytes = learn_format(given.dfalearn, [draw(rng) for _ in range(values)])
            yield [key, values, f"{seconds:.2f}", f"{megabytes:.0f}", f"`{expression[:150]}`"]

    if given.scale:
        print_table(["Format", "Values", "Seconds", "MB", "Expression"], measure_large_column())


if __name__ == "__main__":
    main()
