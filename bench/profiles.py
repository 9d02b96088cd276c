"""Profiles of tables: how often a trusted column fails on the rows that follow, and the time for a large table.

    python bench/profiles.py [TABLE.csv ...] [--scale]

Each TABLE is cut to its first 4,000 rows. Its first half is profiled, and the expressions are tried on its second half.
"""

import csv
import itertools
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import column_formats as formats
from measure import parser, print_table, run

MAX_ROWS = 4000
MIN_ROWS = 100
PROMISED_RATE = 0.9


def count_outcomes(command: Path, table: Path, directory: Path) -> Counter[tuple[bool, bool]]:
    """Count the columns by whether they are trusted, and whether they accept enough of the second half."""
    with table.open(newline="", encoding="utf-8") as file:
        header, *rows = itertools.islice(csv.reader(file), MAX_ROWS + 1)
    outcomes: Counter[tuple[bool, bool]] = Counter()
    if len(rows) < MIN_ROWS:
        return outcomes
    with (directory / "half.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows[: len(rows) // 2]])
    for index, column in enumerate(run([command, "profile", directory / "half.csv", "--json"]).json()["columns"]):
        values = [row[index] for row in rows[len(rows) // 2 :] if row[index] not in column["missing_values"]]
        if column["expression"] and values:
            rate = sum(bool(re.fullmatch(column["expression"], value)) for value in values) / len(values)
            outcomes[column["trusted"], rate >= PROMISED_RATE] += 1
            if column["trusted"] and rate < PROMISED_RATE:
                print(f"{table.name}: {column['name']} is trusted, and accepts {rate:.0%}: {column['expression'][:80]}")
    return outcomes


def write_large_table(path: Path, column_count: int, row_count: int) -> None:
    """Write the everyday formats in turn. Each column cycles through its own 50,000 or so values."""
    rng, generators = random.Random(1), itertools.cycle(draw for draw, _ in formats.COMMON_FORMATS.values())
    pools = [
        [draw(rng) for _ in range(50_000 + index)] for index, draw in zip(range(column_count), generators, strict=False)
    ]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(f"column{index}" for index in range(column_count))
        writer.writerows(itertools.islice(zip(*map(itertools.cycle, pools), strict=True), row_count))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("tables", type=Path, nargs="*")
    options.add_argument("--scale", action="store_true", help="also profile 50 columns of 1,000,000 rows")
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        outcomes: Counter[tuple[bool, bool]] = Counter()
        for table in given.tables:
            outcomes += count_outcomes(given.dfalearn, table, directory)
        labels = {"Trusted": True, "Not trusted": False}
        rows = [[label, outcomes[trusted, True], outcomes[trusted, False]] for label, trusted in labels.items()]
        print_table(["Columns", "Accept at least 90%", "Accept less"], rows)
        if given.scale:
            write_large_table(directory / "large.csv", 50, 1_000_000)
            result = run([given.dfalearn, "profile", directory / "large.csv"])
            figures = [
                (directory / "large.csv").stat().st_size / 1e6,
                result.cpu_seconds,
                result.wall_seconds,
                result.megabytes,
            ]
            print_table(["File MB", "CPU seconds", "Wall seconds", "Memory MB"], [[f"{x:.1f}" for x in figures]])


if __name__ == "__main__":
    main()
