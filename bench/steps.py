"""The resets and steps that learning a system costs, on a directory of Mealy machines.

The directory has `peers.tsv`, with the columns `model` and `best_peer`, and a DOT file for each model.
"""

import csv
import json
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from measure import parser, print_table, run

BENCH_DIRECTORY = Path(__file__).resolve().parent
Rows = Iterator[list[object]]

# What a run that never becomes exact is charged, as the peers were limited to it.
NEVER = 2_000_000
HARD = 10_000


class Bench:
    """The command, a temporary directory, and the models as JSON files with the best peer's cost."""

    def __init__(self, dfalearn: Path, temporary_directory: Path, directory: Path | None, half: str) -> None:
        self.dfalearn, self.scratch, self.learned = dfalearn, temporary_directory, temporary_directory / "learned.json"
        self.models: dict[Path, int | None] = {}
        if directory is not None:
            rows = list(csv.DictReader((directory / "peers.tsv").read_text().splitlines(), delimiter="\t"))
            unsolved = [row for row in rows if row["best_peer"] == "unsolved"]
            for row in {"all": rows, "tuning": rows[::2], "held-out": rows[1::2], "unsolved": unsolved}[half]:
                path = temporary_directory / f"{row['model']}.json"
                convert = [dfalearn, "convert", next(directory.glob(f"{row['model']}.dot*")), "-o", path]
                # Some files mark no start.
                if run(convert, check=False).status != 0:
                    run([*convert, "--initial", "s0"])
                self.models[path] = int(row["best_peer"]) if row["best_peer"].isdigit() else None

    def learn(self, target: Path, *options: object) -> Any:
        """The report, with the whole `cost`, and with the cost until the model was `exact`, or None."""
        process_result = run([self.dfalearn, "query", "--target", target, "--json", "-o", self.learned, *options])
        report = process_result.json()
        is_exact = run([self.dfalearn, "diff", self.learned, target], check=False).status == 0
        costs = {"cost": report["resets"] + report["steps"], "exact": report["last_change"] if is_exact else None}
        return {**report, **costs, "cpu": process_result.cpu_seconds, "megabytes": process_result.megabytes}

    def random_machine(self, states: int, inputs: int) -> Path:
        rng, path = random.Random(0), self.scratch / f"random-{states}-{inputs}.json"
        tables = {
            key: [[rng.randrange(bound) for _ in range(inputs)] for _ in range(states)]
            for key, bound in [("transitions", states), ("outputs", 3)]
        }
        names = {"alphabet": [f"i{index}" for index in range(inputs)], "output_alphabet": ["x", "y", "z"]}
        head = {"format": "dfalearn", "version": 1, "kind": "mealy", "initial": 0}
        path.write_text(json.dumps(head | names | tables))
        return path


def measure_black_box(bench: Bench, seeds: int, algorithm: str) -> Rows:
    ratios: dict[int, list[float]] = {0: [], HARD: []}
    all_results = []
    for target, peer in bench.models.items():
        reports = [bench.learn(target, "--black-box", "--algorithm", algorithm, "--seed", s) for s in range(seeds)]
        first = median(report["exact"] or NEVER for report in reports)
        all_results += reports
        for minimum in ratios:
            ratios[minimum] += [peer / first] if peer and peer > minimum else []
        exact, cost = sum(bool(report["exact"]) for report in reports), median(report["cost"] for report in reports)
        yield [target.stem, f"{first:,.0f}", f"{peer / first:.1f}" if peer else "", exact, f"{cost:,.0f}"]
    exact, cost = sum(bool(report["exact"]) for report in all_results), median(report["cost"] for report in all_results)
    overall, expensive = (f"{geometric_mean(values):.2f}" if values else "" for values in ratios.values())
    yield ["All", "", overall, f"{exact} of {len(all_results)}", f"{cost:,.0f}"]
    yield [f"Best peer over {HARD:,}", "", expensive, "", ""]


def measure_perfect_teacher(bench: Bench, python: Path, max_edges: int) -> Rows:
    pairs = []
    for target in [*bench.models, bench.random_machine(50, 10)]:
        dfalearn_result = bench.learn(target)
        assert dfalearn_result["exact"]
        if dfalearn_result["states"] * len(json.loads(target.read_text())["alphabet"]) <= max_edges:
            peer = run([python, BENCH_DIRECTORY / "aalpy_query.py", "Lsharp", target]).json()
            pairs.append((dfalearn_result, peer))
            yield [
                target.stem,
                dfalearn_result["cost"],
                peer["cost"],
                f"{dfalearn_result['seconds']:.4f}",
                f"{peer['seconds']:.3f}",
            ]
    sums = [sum(pair[side][key] for pair in pairs) for key in ["cost", "seconds"] for side in [0, 1]]
    yield ["Sum", *sums[:2], f"{sums[2]:.3f}", f"{sums[3]:.1f}"]


def measure_relearning(bench: Bench) -> Rows:
    """Each model gets one new target or one new output, and is learned with and without the old one."""
    fractions = []
    for target in bench.models:
        model, rng, changed = json.loads(target.read_text()), random.Random(target.stem), bench.scratch / "changed.json"
        key, bound = rng.choice(
            [("transitions", len(model["transitions"])), ("outputs", len(model["output_alphabet"]))]
        )
        row, index = rng.choice(model[key]), rng.randrange(len(model["alphabet"]))
        row[index] = (row[index] + rng.randrange(1, bound)) % bound
        changed.write_text(json.dumps(model))
        fresh, relearned = (bench.learn(changed, "--black-box", *start) for start in [[], ["--start-from", target]])
        fractions.append([(relearned["exact"] or NEVER) / (fresh["exact"] or NEVER), relearned["cost"] / fresh["cost"]])
        yield [target.stem, *(f"{fraction:.0%}" for fraction in fractions[-1])]
    yield ["Geometric mean", *(f"{geometric_mean(column):.0%}" for column in zip(*fractions, strict=True))]


def measure_large_machines(bench: Bench) -> Rows:
    for states in [100, 1000, 10_000]:
        for options in [[], ["--black-box"]] if states < 10_000 else [[]]:
            report = bench.learn(bench.random_machine(states, 10), *options)
            assert report["exact"]
            costs = [f"{report['exact']:,}", f"{report['cpu']:.2f}", f"{report['megabytes']:.0f}"]
            yield [f"{states:,}", "tests" if options else "perfect", report["algorithm"], *costs]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("table", choices=["black-box", "perfect", "relearning", "large"])
    arguments.add_argument("directory", type=Path, nargs="?", help="the models, for all tables but large")
    arguments.add_argument("--half", choices=["all", "tuning", "held-out", "unsolved"], default="held-out")
    arguments.add_argument("--seeds", type=int, default=3, help="runs for each model as a black box")
    arguments.add_argument("--algorithm", default="auto", help="the learner of a black box")
    arguments.add_argument("--aalpy", type=Path, metavar="PYTHON", help="an interpreter that has AALpy")
    arguments.add_argument("--most-edges", type=int, default=500, help="the largest model that AALpy is given")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        bench = Bench(options.dfalearn, Path(temporary_directory), options.directory, options.half)
        if options.table == "black-box":
            headings = ["Model", "Until exact", "Times fewer than the best peer", "Runs that end exact", "Whole run"]
            print_table(headings, measure_black_box(bench, options.seeds, options.algorithm))
        elif options.table == "perfect":
            headings = ["Model", "Cost", "AALpy's", "Seconds", "AALpy's"]
            print_table(headings, measure_perfect_teacher(bench, options.aalpy, options.most_edges))
        elif options.table == "relearning":
            print_table(["Model", "Until exact", "Whole run"], measure_relearning(bench))
        else:
            print_table(
                ["States", "Counterexamples", "Learner", "Until exact", "CPU s", "MB"], measure_large_machines(bench)
            )


if __name__ == "__main__":
    main()
