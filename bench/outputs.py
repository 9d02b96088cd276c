"""Measures learning Mealy machines from traces: uniform walks of 10 to 30 inputs on the models that are named.

errors MODEL...   the fraction of 2,000 new walks with a wrong or unknown output
speed MODEL       time and memory, beside AALpy's RPNI
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import measure

AALPY = [sys.executable, Path(__file__).with_name("aalpy_outputs.py")]


def main() -> None:
    parser = measure.parser(__doc__)
    parser.add_argument("job", choices=["errors", "speed"])
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--walks", type=int, nargs="+", default=[100, 500, 2500])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--algorithms", nargs="+", default=["auto"])
    parser.add_argument("--aalpy", nargs="*", default=[], choices=["rpni", "gsm", "edsm"], help="its learners to run")
    options = parser.parse_args()
    totals = {"ours": 0.0, "expected": 0.0, "peer": 0.0}
    predictions: list[tuple[bool, float]] = []

    def generate_walks(model: Path, count: int, seed: int, path: Path) -> Path:
        measure.run([options.dfalearn, "generate", "traces", model, "--words", count, "--seed", seed, "-o", path])
        return path

    def count_errors(directory: Path) -> Iterator[list[object]]:
        learned = directory / "model.json"
        for model in options.models:
            test = generate_walks(model, 2000, 0, directory / "test.jsonl")
            for count, seed in ((count, seed) for count in options.walks for seed in options.seeds):
                train = generate_walks(model, count, seed, directory / "train.jsonl")
                learn = [options.dfalearn, "learn", train, "--algorithm", options.algorithms[0], "--threads", 1]
                process_result = measure.run([*learn, "--json", "-o", learned])
                report = process_result.json()
                dfalearn_result = (
                    1 - measure.run([options.dfalearn, "score", learned, test, "--json"]).json()["accuracy"]
                )
                runs = [measure.run([*AALPY, name, train, test], check=False, cpu_limit=120) for name in options.aalpy]
                peer = min((1 - run.json()["accuracy"] for run in runs if run.status == 0), default=float("nan"))
                metrics = {"ours": dfalearn_result, "expected": 1 - report["expected"]["whole"]["rate"], "peer": peer}
                for key, metric in metrics.items():
                    totals[key] += metric / len(options.seeds)
                predictions.append((report["trusted"], dfalearn_result))
                displayed = (f"{metric:.3f}" for metric in [*metrics.values(), process_result.cpu_seconds])
                yield [model.name, count, seed, report["states"], report["trusted"], *displayed]

    def measure_speed(directory: Path) -> Iterator[list[object]]:
        for count in options.walks:
            train = generate_walks(options.models[0], count, options.seeds[0], directory / "train.jsonl")
            learn = [options.dfalearn, "learn", train, "--json", "--threads", 1, "--algorithm"]
            runs = [(name, measure.median_run([*learn, name])) for name in options.algorithms]
            runs += [(f"AALpy {name}", measure.run([*AALPY, name, train])) for name in options.aalpy]
            for name, run in runs:
                ratio = run.cpu_seconds / runs[0][1].cpu_seconds
                yield [
                    count,
                    name,
                    f"{run.cpu_seconds:.3f}",
                    f"{ratio:.1f}",
                    f"{run.megabytes:.0f}",
                    run.json()["states"],
                ]

    with tempfile.TemporaryDirectory() as name:
        if options.job == "speed":
            measure.print_table(
                ["Walks", "Learner", "CPU s", "Times the first", "MB", "States"], measure_speed(Path(name))
            )
            return
        headings = ["Model", "Walks", "Seed", "States", "Trusted", "Errors", "Expected", "AALpy's best", "CPU s"]
        measure.print_table(headings, count_errors(Path(name)))
    print(", ".join(f"{key} {total:.3f}" for key, total in totals.items()))
    trusted = [wrong for is_trusted, wrong in predictions if is_trusted]
    right = [is_trusted for is_trusted, wrong in predictions if wrong <= 0.01]
    print(
        f"Trusted: {len(trusted)} of {len(predictions)}, of which {sum(wrong > 0.1 for wrong in trusted)} are under 0.9"
    )
    print(f"Trusted, of those at 0.99: {sum(right)} of {len(right)}")


if __name__ == "__main__":
    main()
