"""Measures how right `dfalearn learn` is, on problems that are hard for lack of data.

    sparse STATES WORDS   Abbadingo problems, one for each seed
    files DIRECTORY          each NAME.train in the directory, scored on NAME.test

Whatever follows `--` goes to `dfalearn learn`.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import measure


def remove_negatives(train: Path, directory: Path) -> Path:
    """A copy of a sample in Abbadingo format, with its positive rows alone."""
    header, *rows = train.read_text().splitlines()
    kept = [row for row in rows if row.startswith("1")]
    copy = directory / "positive.train"
    copy.write_text(f"{len(kept)} {header.split()[1]}\n" + "\n".join(kept) + "\n")
    return copy


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = measure.parser(__doc__)
    kinds = parser.add_subparsers(dest="kind", required=True)
    sparse = kinds.add_parser("sparse")
    sparse.add_argument("states", type=int)
    sparse.add_argument("words", type=int)
    sparse.add_argument("--seeds", type=int, nargs=2, default=[1, 20], metavar=("FIRST", "LAST"))
    sparse.add_argument("--flip", type=float, default=0.0, help="the fraction of training labels to flip")
    sparse.add_argument("--exact-size", action="store_true")
    files = kinds.add_parser("files")
    files.add_argument("directory", type=Path)
    files.add_argument("--positive-only", action="store_true")
    options = parser.parse_args(sys.argv[1:split])
    results: list[dict[str, Any]] = []

    def generate_problems(directory: Path) -> Iterator[tuple[str, Path, Path]]:
        if options.kind == "files":
            for train in sorted(options.directory.glob("*.train")):
                sample = remove_negatives(train, directory) if options.positive_only else train
                yield train.stem, sample, train.with_suffix(".test")
            return
        for seed in range(options.seeds[0], options.seeds[1] + 1):
            recipe = ["--states", options.states, "--words", options.words, "--noise", options.flip, "--seed", seed]
            recipe += ["--prefix", directory / "problem", *["--exact-size"] * options.exact_size]
            measure.run([options.dfalearn, "generate", "abbadingo", *recipe])
            yield f"seed {seed}", directory / "problem.train", directory / "problem.test"

    def generate_rows(directory: Path) -> Iterator[list[object]]:
        model = directory / "model.json"
        for name, train, test in generate_problems(directory):
            process_result = measure.run(
                [options.dfalearn, "learn", train, "--json", "-o", model, *sys.argv[split + 1 :]]
            )
            result = process_result.json() | measure.run([options.dfalearn, "score", model, test, "--json"]).json()
            results.append(result)
            metrics = [
                result["accuracy"],
                result["balanced_rate"] or 0,
                process_result.cpu_seconds,
                process_result.wall_seconds,
            ]
            yield [name, result["states"], result["guarantee"], result["trusted"], *(f"{x:.3f}" for x in metrics)]

    with tempfile.TemporaryDirectory() as name:
        headings = ["Problem", "States", "Guarantee", "Trusted", "Accuracy", "Balanced rate", "CPU s", "Wall s"]
        measure.print_table(headings, generate_rows(Path(name)))
    print(f"Mean balanced rate: {sum(result['balanced_rate'] or 0 for result in results) / len(results):.3f}")
    for level in (0.97, 0.99):
        print(
            f"Accuracy of {level} or more: {sum(result['accuracy'] >= level for result in results)} of {len(results)}"
        )
    trusted = [result for result in results if result["trusted"]]
    print(f"Trusted: {len(trusted)}, of which {sum(result['accuracy'] < 0.9 for result in trusted)} are under 0.9")


if __name__ == "__main__":
    main()
