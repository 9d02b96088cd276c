"""Splits the cases of each log at random, and counts how often `diff` reports a change, with and without a planted one."""

import csv
import random
import tempfile
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

from measure import parser, print_table, run

# The activity of each event, and the seconds since the previous one.
Case = list[tuple[str, float]]


def read_cases(dfalearn: Path, log: Path, table: Path) -> list[Case]:
    run([dfalearn, "events", log, "-o", table])
    events = defaultdict(list)
    with table.open(newline="") as file:
        for row in csv.DictReader(file):
            events[row["case"]].append((datetime.fromisoformat(row["timestamp"]).timestamp(), row["activity"]))
    cases = [sorted(case, key=lambda event: event[0]) for case in events.values()]
    return [[(name, time - case[max(index - 1, 0)][0]) for index, (time, name) in enumerate(case)] for case in cases]


def write_cases(path: Path, cases: list[Case]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["case", "activity", "time"])
        for index, case in enumerate(cases):
            time = 0.0
            for activity, delay in case:
                time += delay
                writer.writerow([index, activity, f"{time:.3f}"])


def measure_log(dfalearn: Path, log: Path, split_count: int, directory: Path) -> list[object]:
    """Return the number of splits with any change, and those in which each planted change is listed."""
    cases, paths = read_cases(dfalearn, log, directory / "events.csv"), [directory / "a.csv", directory / "b.csv"]
    # Each split plants its changes in one of the three most frequent activities that follow another.
    activities = Counter(name for case in cases for name, delay in case if delay > 0).most_common(3)
    counts: Counter[str] = Counter()
    for seed in range(split_count):
        rng, target = random.Random(seed), activities[seed % len(activities)][0]
        rng.shuffle(cases)
        write_cases(paths[0], cases[::2])
        variants = {
            "none": cases[1::2],
            "frequency": [[it for it in case if it[0] != target or rng.random() > 0.2] or case for case in cases[1::2]],
            "delay": [[(name, delay * (2 if name == target else 1)) for name, delay in case] for case in cases[1::2]],
        }
        for measure, variant in variants.items():
            write_cases(paths[1], variant)
            changes = run([dfalearn, "diff", *paths, "--json"], check=False).json()["changes"]
            counts[measure] += any(
                measure == "none" or (it["event"], it["measure"]) == (target, measure) for it in changes
            )
    return [
        log.name,
        len(cases),
        *(f"{counts[measure]} of {split_count}" for measure in ("none", "frequency", "delay")),
    ]


def main() -> None:
    argument_parser = parser(__doc__)
    argument_parser.add_argument("logs", type=Path, nargs="+", help="event logs with timestamps")
    argument_parser.add_argument("--splits", type=int, default=12)
    arguments = argument_parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        rows = [measure_log(arguments.dfalearn, log, arguments.splits, Path(directory)) for log in arguments.logs]
    print_table(["Log", "Cases", "False alarms", "A fifth of one activity removed", "Its delays doubled"], rows)


if __name__ == "__main__":
    main()
