"""Learning from membership queries: real validators, random targets, and the three kinds of teacher."""

import json
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from measure import parser, print_table, run
from validators import VALIDATORS

BENCH_DIRECTORY = Path(__file__).resolve().parent
NEARBY = 20_000
Rows = Iterator[list[object]]


def classify_words(model: Any, texts: list[str]) -> Iterator[bool]:
    indices = {name: index for index, name in enumerate(model["alphabet"])}
    for text in texts:
        state = model["initial"]
        for character in text:
            state = model["transitions"][state][indices[character]]
        yield state in model["accepting"]


def measure_validators(dfalearn: Path, directory: Path, names: list[str], seeds: int) -> Rows:
    examples, keywords, model = directory / "examples.jsonl", directory / "keywords.txt", directory / "model.json"
    for name in names:
        validator = VALIDATORS[name]
        examples.write_text("".join(json.dumps({"word": word, "label": True}) + "\n" for word in validator.examples))
        texts = validator.mutate_word(NEARBY)
        expected_labels = [validator.accepts(text) for text in texts]
        teacher = shlex.join([sys.executable, str(BENCH_DIRECTORY / "validators.py"), name])
        query = [dfalearn, "query", "--teacher", teacher, "--examples", examples, "-o", model, "--json"]
        keywords.write_text("".join(f"{keyword}\n" for keyword in validator.keywords))
        query += ["--keywords", keywords] if validator.keywords else []
        reports, errors = [], []
        for seed in range(seeds):
            reports.append(run([*query, "--seed", seed]).json())
            errors.append(sum(map(bool.__ne__, classify_words(json.loads(model.read_text()), texts), expected_labels)))
        sizes = sorted({report["states"] for report in reports})
        states = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
        calls = max(report["calls"] for report in reports)
        tested = sum(report["guarantee"] == "tested" for report in reports)
        yield [
            name,
            len(validator.examples),
            states,
            f"{calls:,}",
            tested,
            f"{mean(expected_labels):.0%}",
            sorted(errors),
        ]


def generate_target(dfalearn: Path, directory: Path, states: int, symbols: int, seed: int = 0) -> Path:
    path = directory / f"{states}-{symbols}-{seed}.json"
    run([dfalearn, "generate", "random", "--states", states, "--symbols", symbols, "--seed", seed, "-o", path])
    return path


def measure_random_targets(dfalearn: Path, directory: Path, python: Path | None, peers: list[str]) -> Rows:
    def build_row(learner: str, reports: list[Any]) -> list[object]:
        assert all(report["states"] == states for report in reports)
        keys = ["membership_queries", "labelled_words", "equivalence_queries"]
        counts = [f"{mean(report[key] for report in reports):,.0f}" if key in reports[0] else "" for key in keys]
        return [f"{states:,}", symbols, learner, *counts, f"{mean(report['seconds'] for report in reports):.3f}"]

    for states, symbols in [(1000, 2), (1000, 10), (100_000, 2), (100_000, 10)]:
        is_small = states == 1000
        targets = [generate_target(dfalearn, directory, states, symbols, seed) for seed in range(3 if is_small else 1)]
        for learner in ["ttt", "lstar"] if is_small else ["ttt"]:
            runs = [run([dfalearn, "query", "--target", path, "--algorithm", learner, "--json"]) for path in targets]
            yield build_row(
                learner, [{**process_result.json(), "seconds": process_result.cpu_seconds} for process_result in runs]
            )
        for peer in peers if python and is_small else []:
            yield build_row(
                f"AALpy {peer}",
                [run([python, BENCH_DIRECTORY / "aalpy_query.py", peer, path]).json() for path in targets],
            )


def measure_teachers(dfalearn: Path, directory: Path) -> Rows:
    """One program teaches each target in all three ways, so that the times compare."""
    model = directory / "model.json"
    for states, symbols in [(100, 2), (30, 10)]:
        target = generate_target(dfalearn, directory, states, symbols)
        for answers in ["smallest-counterexample", "membership equivalence", "membership"]:
            teacher = shlex.join(
                [sys.executable, str(BENCH_DIRECTORY / "model_teacher.py"), str(target), *answers.split()]
            )
            process_result = run([dfalearn, "query", "--teacher", teacher, "-o", model, "--json"])
            run([dfalearn, "diff", model, target])
            report = process_result.json()
            hypotheses = report["equivalence_queries"] if report["guarantee"] == "equivalent" else 0
            words = report.get("labelled_words", report["counterexamples"])
            counts = [f"{count:,}" for count in (words, report.get("membership_queries", 0), hypotheses)]
            yield [f"{states:,}, {symbols}", answers, *counts, f"{process_result.cpu_seconds:.2f}", report["guarantee"]]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("table", choices=["validators", "random", "teachers"])
    arguments.add_argument("--only", nargs="+", choices=VALIDATORS, default=list(VALIDATORS), help="these validators")
    arguments.add_argument("--seeds", type=int, default=10, help="runs for each validator")
    arguments.add_argument("--aalpy", type=Path, metavar="PYTHON", help="an interpreter that has AALpy")
    arguments.add_argument("--peers", nargs="+", default=["KV", "Lstar"], help="AALpy's learners")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as name:
        dfalearn, directory = options.dfalearn, Path(name)
        if options.table == "validators":
            headings = ["Validator", "Examples", "States", "Most calls", "Tested", "Strings valid", "Errors by seed"]
            print_table(headings, measure_validators(dfalearn, directory, options.only, options.seeds))
        elif options.table == "random":
            headings = ["States", "Symbols", "Learner", "Words asked", "Words labelled", "Equivalence", "CPU s"]
            print_table(headings, measure_random_targets(dfalearn, directory, options.aalpy, options.peers))
        else:
            headings = [
                "States, symbols",
                "Teacher",
                "Words labelled",
                "Membership",
                "Equivalence",
                "CPU s",
                "Guarantee",
            ]
            print_table(headings, measure_teachers(dfalearn, directory))


if __name__ == "__main__":
    main()
