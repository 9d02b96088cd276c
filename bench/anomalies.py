"""The detector's accuracy and speed: on generated systems, and on HDFS, ADFA-LD or any normal traces that are given.

A data set is a directory with train.txt, normal.txt and abnormal.txt, which may be gzipped: one trace on each line.
"""

import gzip
import json
import random
import statistics
import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from measure import median_run, parser, print_table, run
from processes import (
    Calls,
    Job,
    Process,
    Requests,
    System,
    Tasks,
    Trace,
    Workers,
    delay,
    draw_faulty_traces,
    drop,
    swap,
)

HDFS_NORMAL_TRACES = 553_366


def read_traces(directory: Path, name: str) -> list[Trace]:
    """The traces of one part of a data set."""
    path = next(directory.glob(f"{name}.txt*"))
    text = gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()
    return [line.split() for line in text.splitlines()]


class Bench:
    """Runs the command on traces."""

    def __init__(self, command: Path, directory: Path) -> None:
        self.command, self.directory, self.model = command, directory, directory / "model.json"

    def save_traces(self, traces: Sequence[Trace]) -> list[object]:
        """The arguments for a file of these traces."""
        (self.directory / "traces.txt").write_text("".join(" ".join(trace) + "\n" for trace in traces))
        return [self.directory / "traces.txt", "--format", "list", "--split", "space"]

    def learn(self, traces: Sequence[Trace], seed: int = 0, bound: float = 0.001) -> float:
        """Learn a detector, and give the CPU seconds."""
        path, *reading = self.save_traces(traces)
        options = ["--kind", "detector", "--seed", seed, "--false-alarms", bound, "-o", self.model]
        return run([self.command, "learn", "--positive", path, *reading, *options]).cpu_seconds

    def compute_scores(self, traces: Sequence[Trace]) -> list[float]:
        """The score of each trace."""
        run([self.command, "classify", self.model, *self.save_traces(traces), "-o", self.directory / "scores.jsonl"])
        return [json.loads(line)["score"] for line in (self.directory / "scores.jsonl").read_text().splitlines()]

    def measure_alarm_rate(self, traces: Sequence[Trace]) -> float:
        """Return the fraction of traces that raise an alarm."""
        return run([self.command, "classify", self.model, *self.save_traces(traces)]).stdout.count("0") / len(traces)


def measure_generated(bench: Bench, seeds: range, only: str) -> Iterator[list[object]]:
    """A row for each family of systems."""

    def create_workers(
        workers: int, steps: int, rounds: int, burst_probability: float = 0
    ) -> Callable[[random.Random], Process]:
        return lambda rng: Workers(rng, [Job(rng, steps, rounds)] * workers, burst_probability)

    Family = tuple[str, Callable[[random.Random], Process], Callable[[Trace, int], Trace], int, int]
    families: list[Family] = [
        ("20 states, 10 events", lambda rng: System(rng, 20, 10, 0, 0.2), swap, 5000, 0),
        ("the same, 25 bad traces", lambda rng: System(rng, 20, 10, 0, 0.2), swap, 5000, 25),
        ("the same, 300 traces", lambda rng: System(rng, 20, 10, 0, 0.2), swap, 300, 0),
        ("the same, 300 long traces", lambda rng: System(rng, 20, 10, 0, 0.01), swap, 300, 0),
        ("50 states, 5 events", lambda rng: System(rng, 50, 5, 0, 0.2), swap, 5000, 0),
        ("50 states, 20 events, uneven", lambda rng: System(rng, 50, 20, 1.5, 0.2), swap, 5000, 0),
        ("3 workers", create_workers(3, 4, 1), swap, 5000, 0),
        ("5 workers, up to 3 rounds", create_workers(5, 4, 3), swap, 5000, 0),
        ("5 workers, up to 3 rounds", create_workers(5, 4, 3), delay, 5000, 0),
        ("5 workers, up to 3 rounds", create_workers(5, 4, 3), drop, 5000, 0),
        ("5 workers, 25 bad traces", create_workers(5, 4, 3), swap, 5000, 25),
        ("5 workers, 300 traces", create_workers(5, 4, 3), swap, 300, 0),
        ("8 workers of 2 steps, in bursts", create_workers(8, 2, 4, 0.7), swap, 5000, 0),
        (
            "3 workers of 10 states",
            lambda rng: Workers(rng, [System(rng, 10, 6, 0, 0.3) for _ in "123"]),
            swap,
            5000,
            0,
        ),
        ("12 requests with the same events", lambda rng: Requests(rng, 4, 12), swap, 5000, 0),
        ("20 tasks in a partial order", lambda rng: Tasks(rng, 20), swap, 5000, 0),
        ("20 tasks in a partial order", lambda rng: Tasks(rng, 20), delay, 5000, 0),
        ("6 recursive functions", lambda rng: Calls(rng, 6), swap, 5000, 0),
    ]
    for name, create_system, fault, count, fault_count in (family for family in families if only in family[0]):
        recall, false_alarm_rate, seconds = [], [], []
        for seed in seeds:
            system = create_system(random.Random(seed))
            seconds.append(
                bench.learn(
                    [system.draw_trace() for _ in range(count)] + draw_faulty_traces(system, fault, fault_count)
                )
            )
            recall.append(bench.measure_alarm_rate(draw_faulty_traces(system, fault, min(count, 1000))))
            false_alarm_rate.append(bench.measure_alarm_rate([system.draw_trace() for _ in range(count)]))
        rates = f"{statistics.mean(recall):.1%}", f"{min(recall):.1%}", f"{statistics.mean(false_alarm_rate):.3%}"
        yield [name, fault.__name__, count, *rates, f"{max(false_alarm_rate):.2%}", f"{statistics.median(seconds):.2f}"]


def measure_labelled(bench: Bench, directory: Path, repeats: int, normal_traces: int) -> Iterator[list[object]]:
    """Rows for a data set: whole, under other seeds, in subsamples, and with some anomalies in the training traces."""
    train, normal, abnormal = (read_traces(directory, name) for name in ("train", "normal", "abnormal"))
    seeds = range(1, repeats + 1)
    settings = {
        "all": [(train, 0)],
        "all, other seeds": [(train, seed) for seed in seeds],
        "80%": [(random.Random(seed).sample(train, len(train) * 4 // 5), seed) for seed in seeds],
        "50%": [(random.Random(seed).sample(train, len(train) // 2), seed) for seed in seeds],
        "all, and 5 anomalies": [(train + random.Random(seed).sample(abnormal, 5), seed) for seed in seeds],
    }
    for name, trials in settings.items():
        results = []
        for traces, seed in trials:
            seconds = bench.learn(traces, seed)
            false_alarm_rate, recall = bench.measure_alarm_rate(normal), bench.measure_alarm_rate(abnormal)
            f1 = 2 * recall / (1 + recall + false_alarm_rate * normal_traces / len(abnormal))
            results.append((f1, recall, false_alarm_rate, seconds))
        if results:
            f1, recall, false_alarm_rate, seconds = (statistics.median(column) for column in zip(*results, strict=True))
            yield [
                name,
                f"{f1:.4f}",
                f"{min(results)[0]:.4f}",
                f"{recall:.2%}",
                f"{false_alarm_rate:.3%}",
                f"{seconds:.2f}",
            ]


def measure_ranking(bench: Bench, directory: Path) -> Iterator[list[object]]:
    """Rows for a data set under several bounds, with the probability that an anomaly scores above a normal trace."""
    train, normal, abnormal = (read_traces(directory, name) for name in ("train", "normal", "abnormal"))
    for bound in (0.001, 0.01, 0.1):
        seconds = bench.learn(train, bound=bound)
        low, high = sorted(bench.compute_scores(normal)), bench.compute_scores(abnormal)
        area = statistics.mean(bisect_left(low, score) + bisect_right(low, score) for score in high) / 2 / len(low)
        false_alarm_rate, recall = (statistics.mean(score > 1 for score in scores) for scores in (low, high))
        yield [f"{bound:.1%}", f"{false_alarm_rate:.2%}", f"{recall:.1%}", f"{area:.3f}", f"{seconds:.2f}"]


def measure_false_alarms(bench: Bench, path: Path, splits: int) -> list[object]:
    """A row for a file of normal traces, of which up to 5,000 or 85% are learned from."""
    traces, rates = [line.split() for line in path.read_text().splitlines()], []
    size = min(5000, len(traces) * 85 // 100)
    for seed in range(splits):
        random.Random(seed).shuffle(traces)
        bench.learn(traces[:size], seed)
        rates.append(bench.measure_alarm_rate(traces[size:]))
    return [path.name, size, f"{statistics.mean(rates):.3%}"]


def measure_speed(bench: Bench, directory: Path) -> Iterator[list[object]]:
    """Events a second of the whole command, reading and printing included."""
    bench.learn(read_traces(directory, "train"))
    normal, abnormal = read_traces(directory, "normal"), read_traces(directory, "abnormal")
    # Scores of recent traces are cached, which does not help shuffled ones.
    shuffled = [random.Random(seed).sample(trace, len(trace)) for seed, trace in enumerate(normal * 100)]
    for name, traces, options in (
        ("normal", normal * 100, []),
        ("abnormal", abnormal * 20, []),
        ("normal, each shuffled", shuffled, []),
        ("abnormal", abnormal, ["--explain"]),
    ):
        seconds = median_run([bench.command, "classify", bench.model, *bench.save_traces(traces), *options]).cpu_seconds
        yield [name, " ".join(options), f"{sum(map(len, traces)) / seconds:,.0f}"]


def main() -> None:
    """Print the tables that were asked for."""
    options = parser(__doc__)
    options.add_argument("--generated", nargs="?", const="", help="run the generated systems, or those with this name")
    options.add_argument("--first-seed", type=int, default=200, help="lower seeds were used for tuning")
    options.add_argument("--repeats", type=int, default=5)
    options.add_argument("--hdfs", type=Path, help="its false alarms are scaled to all of its normal traces")
    options.add_argument("--data", type=Path, nargs="*", default=[], help="other data sets")
    options.add_argument("--normal", type=Path, nargs="*", default=[], help="files of normal traces, for false alarms")
    options.add_argument("--speed", type=Path, help="a data set to time scoring on")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        bench = Bench(arguments.dfalearn, Path(directory))
        if arguments.generated is not None:
            seeds = range(arguments.first_seed, arguments.first_seed + arguments.repeats)
            headings = ["System", "Fault", "Traces", "Recall", "Minimum", "False alarms", "Maximum", "CPU s"]
            print_table(headings, measure_generated(bench, seeds, arguments.generated))
        if arguments.hdfs:
            headings = ["Training traces of HDFS", "F1", "Minimum", "Recall", "False alarms", "CPU s"]
            print_table(headings, measure_labelled(bench, arguments.hdfs, arguments.repeats, HDFS_NORMAL_TRACES))
        for data in arguments.data:
            print_table(
                [f"Bound for {data.name}", "False alarms", "Recall", "AUC", "CPU s"], measure_ranking(bench, data)
            )
        if arguments.normal:
            rows = (measure_false_alarms(bench, path, arguments.repeats) for path in arguments.normal)
            print_table(["Normal traces", "Learned from", "False alarms"], rows)
        if arguments.speed:
            print_table(["Traces", "Option", "Events a second"], measure_speed(bench, arguments.speed))


if __name__ == "__main__":
    main()
