"""Times loading, drawing and exporting models, and how quickly oversized ones are refused."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import median_run, parser, print_table, run


def generate_model(dfalearn: Path, directory: Path, states: int, letters: str = "01") -> Path:
    """A random minimal model of exactly this size."""
    path = directory / f"random-{states}-{len(letters)}.json"
    run([dfalearn, "generate", "random", "--states", states, "--alphabet", letters, "-o", path])
    return path


def measure_loading(dfalearn: Path, directory: Path, states: int) -> Iterator[list[object]]:
    """Each format, read and minimised by `classify` with no words."""
    model = generate_model(dfalearn, directory, states)
    for extension in ("json", "att", "dot", "jff"):
        path = directory / f"large.{extension}"
        run([dfalearn, "convert", model, "-o", path])
        process_result = median_run([dfalearn, "classify", path])
        yield [
            extension,
            f"{path.stat().st_size / 1e6:.0f}",
            f"{process_result.cpu_seconds:.2f}",
            f"{process_result.megabytes:.0f}",
        ]


def measure_drawing(dfalearn: Path, directory: Path) -> Iterator[list[object]]:
    """Random models, which have no structure for a layout to use."""
    for states, letters in ((10, "01"), (50, "01"), (50, "abcdefghijklmnopqrstuvwxyz"), (200, "0123456789")):
        process_result = median_run(
            [dfalearn, "convert", generate_model(dfalearn, directory, states, letters), "--to", "svg"]
        )
        yield [states, len(letters), f"{process_result.cpu_seconds:.2f}"]


def measure_rejections(dfalearn: Path, directory: Path) -> Iterator[list[object]]:
    """Inputs past a limit."""
    nfa = directory / "nfa.att"
    chain = "".join(f"{at} {at + 1} a\n{at} {at + 1} b\n" for at in range(1, 60))
    nfa.write_text(f"0 0 a\n0 0 b\n0 1 a\n{chain}60\n")
    cases: list[tuple[str, list[object]]] = [
        ("an NFA whose DFA has 2^60 states", [nfa]),
        ("an expression for 1,000 random states", [generate_model(dfalearn, directory, 1000), "--to", "regex"]),
        ("an expression for 90,000 random states", [generate_model(dfalearn, directory, 90_000), "--to", "regex"]),
    ]
    for name, arguments in cases:
        process_result = run([dfalearn, "convert", *arguments], check=False)
        yield [
            name,
            "refused" if "limit" in process_result.stderr else "NOT REFUSED",
            f"{process_result.cpu_seconds:.2f}",
            f"{process_result.megabytes:.0f}",
        ]


def main() -> None:
    """Print the three tables."""
    arguments = parser(__doc__)
    arguments.add_argument("--states", type=int, default=1_000_000, help="the size of the model to load")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        print_table(
            ["Format", "File, MB", "CPU s", "Peak MB"], measure_loading(options.dfalearn, directory, options.states)
        )
        print_table(["States drawn", "Symbols", "CPU s"], measure_drawing(options.dfalearn, directory))
        print_table(["Input", "Outcome", "CPU s", "Peak MB"], measure_rejections(options.dfalearn, directory))


if __name__ == "__main__":
    main()
