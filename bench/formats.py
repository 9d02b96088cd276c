"""Times reading words and event logs, and checks that `classify` streams.

Loading is timed as a whole `dfalearn score` process with a two-state model, so it includes parsing,
grouping, sorting into the prefix tree and one pass over it. Rates count bytes of unpacked text.
"""

import gzip
import json
import random
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from measure import median_run, parser, print_table, run

ACTIVITIES = ["Register", "Check stock", "Pay", "Send reminder", "Pack", "Ship", "Return", "Refund", "Close"]
OPEN_CASES = 10_000


def generate_words(count: int) -> Iterator[tuple[str, int]]:
    """Binary words of 18 to 24 symbols, positive when their number of 1s is even."""
    rng = random.Random(1)
    for _ in range(count):
        length = rng.randint(18, 24)
        word = format(rng.getrandbits(length), f"0{length}b")
        yield word, 1 - word.count("1") % 2


def generate_log_rows(events: int) -> Iterator[str]:
    """Events in order of time, so that thousands of cases are open at once. A case has 10 on average."""
    rng = random.Random(1)
    cases = list(range(OPEN_CASES))
    start = datetime(2024, 1, 1)
    yield "case,activity,timestamp\n"
    for event in range(events):
        slot = rng.randrange(OPEN_CASES)
        yield f"case-{cases[slot]},{rng.choice(ACTIVITIES)},{start + timedelta(seconds=7 * event)}\n"
        if rng.random() < 0.1:
            cases[slot] = OPEN_CASES + event


def generate_xes_lines(events: int) -> Iterator[str]:
    """Traces of ten events."""
    rng = random.Random(1)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<log>\n'
    for case in range(events // 10):
        yield f'  <trace>\n    <string key="concept:name" value="case-{case}"/>\n'
        for hour in range(10, 20):
            yield (
                f'    <event>\n      <string key="concept:name" value="{rng.choice(ACTIVITIES)}"/>\n'
                f'      <date key="time:timestamp" value="2024-01-31T{hour}:00:00.000+01:00"/>\n    </event>\n'
            )
        yield "  </trace>\n"
    yield "</log>\n"


def generate_traces(steps: int) -> Iterator[list[tuple[str, str]]]:
    """Traces of 20 steps, whose output tells whether the number of steps so far is even."""
    rng = random.Random(1)
    for _ in range(steps // 20):
        yield list(zip(rng.choices(ACTIVITIES, k=20), ["refused", "done"] * 10, strict=True))


def write_lines(path: Path, *parts: Iterable[str]) -> Path:
    """Write lines as they come, so that this process stays smaller than those that it measures."""
    with path.open("w") as file:
        for part in parts:
            file.writelines(part)
    return path


def main() -> None:
    """Make the files, and print a table for loading and one for classifying."""
    options = parser(__doc__)
    options.add_argument("--words", type=int, default=1_000_000)
    options.add_argument("--events", type=int, default=5_000_000)
    options.add_argument("--steps", type=int, default=10_000_000)
    arguments = options.parse_args()
    count, events, steps = arguments.words, arguments.events, arguments.steps
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        model = directory / "even.json"
        run([arguments.dfalearn, "generate", "counter", 2, "-o", model])
        table = write_lines(
            directory / "words.csv", ["word,label\n"], (f"{word},{label}\n" for word, label in generate_words(count))
        )
        with table.open("rb") as plain, gzip.open(directory / "words.csv.gz", "wb", compresslevel=1) as compressed:
            shutil.copyfileobj(plain, compressed)
        rows = (f"{label} {len(word)} {' '.join(word)}\n" for word, label in generate_words(count))
        objects = (f'{{"word": "{word}", "label": {label}}}\n' for word, label in generate_words(count))
        files = [
            (f"CSV, {count:,} words", table),
            ("the same, gzipped", directory / "words.csv.gz"),
            (f"Abbadingo, {count:,} words", write_lines(directory / "words.train", [f"{count} 2\n"], rows)),
            (f"JSON Lines, {count:,} words", write_lines(directory / "words.jsonl", objects)),
            (f"CSV log, {events:,} events", write_lines(directory / "log.csv", generate_log_rows(events))),
            (f"XES log, {events // 5:,} events", write_lines(directory / "log.xes", generate_xes_lines(events // 5))),
        ]

        mealy = directory / "mealy.json"
        run([arguments.dfalearn, "convert", model, "--kind", "mealy", "-o", mealy])
        pairs = (
            json.dumps(dict(zip(["inputs", "outputs"], zip(*t, strict=True), strict=True))) + "\n"
            for t in generate_traces(steps)
        )
        rows = (
            f"{case},{given},{output}\n" for case, trace in enumerate(generate_traces(steps)) for given, output in trace
        )
        with_outputs = [
            (f"JSON Lines, {steps:,} steps with outputs", write_lines(directory / "traces.jsonl", pairs)),
            (
                f"CSV log, {steps:,} steps with outputs",
                write_lines(directory / "steps.csv", ["case,input,output\n"], rows),
            ),
        ]

        def load(title: str, path: Path, model: Path) -> list[str]:
            size = (table if path.suffix == ".gz" else path).stat().st_size / 1e6
            process_result = median_run([arguments.dfalearn, "score", model, path, "--mistakes", 0])
            seconds = process_result.cpu_seconds
            return [title, f"{size:.0f}", f"{seconds:.2f}", f"{size / seconds:.0f}", f"{process_result.megabytes:.0f}"]

        print_table(
            ["File", "MB", "CPU s", "MB/s", "Memory, MB"],
            [load(*file, model) for file in files] + [load(*file, mealy) for file in with_outputs],
        )

        def classify(copies: int) -> list[str]:
            lines = (f"{word}\n" for word, _ in generate_words(count))
            once, path = write_lines(directory / "once.txt", lines), directory / "list.txt"
            with path.open("wb") as out:
                for _ in range(copies):
                    with once.open("rb") as source:
                        shutil.copyfileobj(source, out)
            process_result = median_run([arguments.dfalearn, "classify", model, path, "-o", directory / "verdicts"])
            return [f"{count * copies:,}", f"{process_result.cpu_seconds:.2f}", f"{process_result.megabytes:.0f}"]

        print_table(["Words classified", "CPU s", "Memory, MB"], map(classify, [1, 10]))


if __name__ == "__main__":
    main()
