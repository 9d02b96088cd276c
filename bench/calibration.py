"""Measures whether the verdict keeps its promise: a trusted model is right on 90% of each class of new words.

Each source in `sources.py` gives a sample of 300, 600 or 1,500 words for each seed, and 6,000 more to test on.
A log is a CSV file with a header, whose columns are case, activity and perhaps a label of 0 or 1, in order of time.
Up to half of its cases are learned from, and the rest are the test.

Whatever follows `--` goes to `dfalearn learn`.
"""

import csv
import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import measure
import sources

Rows = Sequence[tuple[Sequence[str], bool]]

SIZES = [300, 600, 1500]
TEST_WORDS = 6000


@dataclass(frozen=True)
class Result:
    """One model. `rate` is that of its worst class on the test, and `expected` the lowest that the verdict gave."""

    trusted: bool
    rate: float
    expected: float
    seconds: float
    other_seconds: float


def draw_samples(source: sources.Source, seed: int) -> tuple[Rows, Rows]:
    draw = source(Random(seed))
    return [draw() for _ in range(SIZES[seed % len(SIZES)])], [draw() for _ in range(TEST_WORDS)]


def split_log(path: Path, seed: int) -> tuple[Rows, Rows]:
    cases: dict[str, tuple[list[str], bool]] = {}
    with path.open(newline="") as file:
        for case, activity, *label in list(csv.reader(file))[1:]:
            cases.setdefault(case, ([], label != ["0"]))[0].append(activity)
    rows = Random(seed).sample(list(cases.values()), len(cases))
    size = min(SIZES[seed % len(SIZES)], len(rows) // 2)
    return rows[:size], rows[size:]


def write(path: Path, rows: Rows) -> None:
    path.write_text("".join(json.dumps({"word": list(word), "label": label}) + "\n" for word, label in rows))


def compute_rates(model_file: Path, test: Rows) -> dict[bool, float]:
    """The fraction of each class that a model gets right."""
    model = json.loads(model_file.read_text())
    table = [dict(zip(model["alphabet"], row, strict=True)) for row in model["transitions"]]
    accepting = set(model["accepting"])
    correct: dict[bool, list[bool]] = {}
    for word, label in test:
        state = model["initial"]
        for symbol in word:
            state = None if state is None else table[state].get(symbol)
        correct.setdefault(label, []).append((state in accepting) == label)
    return {label: sum(each) / len(each) for label, each in correct.items()}


def summarize_results(name: str, results: list[Result]) -> list[object]:
    trusted = [result for result in results if result.trusted]
    accurate = [result for result in results if result.rate >= 0.99]
    gaps = [result.expected - result.rate for result in results]
    return [
        name,
        len(results),
        len(trusted),
        sum(result.rate < 0.9 for result in trusted),
        f"{sum(result.trusted for result in accurate)} of {len(accurate)}",
        f"{sum(gaps) / len(gaps):+.3f}",
        f"{sum(map(abs, gaps)) / len(gaps):.3f}",
        f"{sum(result.seconds for result in results):.2f}",
        f"{sum(result.other_seconds for result in results):.2f}",
    ]


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = measure.parser(__doc__)
    parser.add_argument("kinds", choices=["tuning", "unseen"])
    parser.add_argument("--seeds", type=int, nargs=2, default=[1, 10], metavar=("FIRST", "LAST"))
    parser.add_argument("--logs", type=Path, nargs="+", default=[])
    parser.add_argument("--other", type=Path, help="another build of the command, to time on the same samples")
    options = parser.parse_args(sys.argv[1:split])
    seeds = range(options.seeds[0], options.seeds[1] + 1)
    all_results: list[Result] = []

    def evaluate_verdict(train: Rows, test: Rows, flags: list[str], directory: Path) -> Result:
        sample, model = directory / "sample.jsonl", directory / "model.json"
        write(sample, train)
        # The options after `--` are those of the default learner.
        extra_flags = [] if "--algorithm" in flags else sys.argv[split + 1 :]
        arguments = ["learn", sample, "--json", "--threads", 1, "-o", model, *flags, *extra_flags]
        other_seconds = measure.run([options.other, *arguments]).cpu_seconds if options.other else 0
        process_result = measure.run([options.dfalearn, *arguments])
        expected = min(rate["rate"] for rate in process_result.json()["expected"].values())
        rate = min(compute_rates(model, test).values())
        return Result(process_result.json()["trusted"], rate, expected, process_result.cpu_seconds, other_seconds)

    def generate_rows(directory: Path) -> Iterator[list[object]]:
        kinds = sources.TUNING if options.kinds == "tuning" else sources.UNSEEN
        for name, (source, flags) in kinds.items():
            all_results.extend(evaluate_verdict(*draw_samples(source, seed), flags, directory) for seed in seeds)
            yield summarize_results(name, all_results[-len(seeds) :])
        for log in options.logs:
            all_results.extend(
                evaluate_verdict(*split_log(log, seed), ["--conflicts", "majority"], directory) for seed in seeds
            )
            yield summarize_results(log.name, all_results[-len(seeds) :])
        yield summarize_results("All", all_results)

    headings = ["Source", "Models", "Trusted", "Of those, under 90%", "Trusted, of those at 99%"]
    headings += ["Expected less measured", "Its size", "CPU s", "The other's"]
    with tempfile.TemporaryDirectory() as name:
        measure.print_table(headings, generate_rows(Path(name)))


if __name__ == "__main__":
    main()
