"""Times characteristic samples, word distributions, Algorithm A and the reproduction of both papers."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import measure

Row = Sequence[object]


def generate_target(dfalearn: Path, directory: Path, recipe: str) -> Path:
    """Generate a target, and give its file."""
    path = directory / (recipe.replace(" ", "") + ".json")
    measure.run([dfalearn, "generate", *recipe.split(), "-o", path])
    return path


def measure_characteristic(dfalearn: Path, directory: Path) -> Iterator[Row]:
    """Write each target's sample, and check it."""
    words = directory / "words.train"
    for states, symbols in [(1000, 2), (1000, 10), (10_000, 2), (100_000, 2)]:
        model = generate_target(dfalearn, directory, f"random --states {states} --symbols {symbols}")
        write = measure.median_run([dfalearn, "sample", model, "-o", words, "--json"])
        check = measure.run([dfalearn, "sample", model, "--check", words])
        yield (
            f"{states:,}",
            symbols,
            f"{write.json()['words']:,}",
            f"{write.cpu_seconds:.3f}",
            f"{check.cpu_seconds:.2f}",
        )


def measure_distributions(dfalearn: Path, directory: Path) -> Iterator[Row]:
    """Draw words from one random target, and write them to a file."""
    model = generate_target(dfalearn, directory, "random --states 64")
    for options, count in [
        ("uniform --length 20", 5_000_000),
        ("uniform --length 20 --only accepted", 1_000_000),
        ("length --max-length 20", 1_000_000),
        ("walk", 1_000_000),
        ("simple", 300_000),
        ("teaching", 1_000_000),
    ]:
        words = directory / "words.train"
        command = [dfalearn, "sample", model, "--distribution", *options.split(), "--count", count, "-o", words]
        process_result = measure.median_run(command)
        words.unlink()
        yield f"`{options}`", f"{count / process_result.cpu_seconds / 1e6:.1f}", f"{process_result.megabytes:.0f}"


def measure_algorithm_a(dfalearn: Path, directory: Path) -> Iterator[Row]:
    """Run 100 trials at Lemma 2's size for δ = 0.05."""
    for recipe in ["counter 3", "length 3", "tomita 4", "lock 1001110101100010", "random --states 100"]:
        process_result = measure.run(
            [dfalearn, "pac", "--target", generate_target(dfalearn, directory, recipe), "--json"]
        )
        cells: list[object] = []
        for result in process_result.json()["results"]:
            rate, bound = result["measured"], result["bound"]
            cells += [f"{rate['size']:,}", rate["exact"]] if rate else [f"2^{bound['lg_size']:.0f}", "not attempted"]
        yield f"`{recipe}`", *cells, f"{process_result.cpu_seconds:.1f}"


def measure_reproduction(dfalearn: Path, directory: Path) -> Iterator[Row]:
    """Run every claim, without and with the learning curves."""
    for name, options in [("`reproduce`", []), ("`reproduce -o DIR`", ["-o", str(directory / "results")])]:
        yield name, f"{measure.run([dfalearn, 'reproduce', *options]).cpu_seconds:.1f}"


def main() -> None:
    """Print one table for each part."""
    dfalearn = measure.parser(__doc__).parse_args().dfalearn
    with tempfile.TemporaryDirectory() as directory:
        for headings, rows in [
            (["States", "Symbols", "Words", "Write, s", "`--check`, s"], measure_characteristic),
            (["`--distribution`", "Million words per second", "MB"], measure_distributions),
            (["Target", "Teaching: draws", "Exact", "Simple: draws", "Exact", "Seconds"], measure_algorithm_a),
            (["Command", "Seconds"], measure_reproduction),
        ]:
            measure.print_table(headings, rows(dfalearn, Path(directory)))


if __name__ == "__main__":
    main()
