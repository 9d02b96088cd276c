"""Times each command on a small job, from start to exit."""

import shlex
import statistics
import tempfile

import measure

JOBS = [
    "generate tomita 4 -o {tmp}/tomita.json",
    "learn {examples}/names.csv -o {tmp}/names.json",
    "learn {examples}/names.csv --algorithm exact",
    "learn {examples}/orders.csv",
    "score {tmp}/names.json {examples}/names.csv",
    "classify {tmp}/names.json {examples}/names.csv",
    "diff {tmp}/names.json {tmp}/names.json",
    "convert {tmp}/names.json --to svg",
    "convert {tmp}/names.json --to regex",
    "query --regex (a|b)*abb",
    "query --target {tmp}/tomita.json --algorithm ttt",
    "obdd {examples}/adder.aag",
    "sample {tmp}/tomita.json",
    "pac --target {tmp}/tomita.json --trials 10 --distribution teaching",
]


def main() -> None:
    dfalearn = measure.parser(__doc__).parse_args().dfalearn
    with tempfile.TemporaryDirectory() as directory:

        def measure_job(job: str) -> list[object]:
            arguments = [part.format(tmp=directory, examples=measure.ROOT / "examples") for part in shlex.split(job)]
            seconds = statistics.median(measure.run([dfalearn, *arguments]).wall_seconds for _ in range(21))
            return [job.format(tmp=".", examples="examples"), f"{1000 * seconds:.1f}"]

        measure.print_table(["Job", "Wall ms"], map(measure_job, JOBS))


if __name__ == "__main__":
    main()
