"""Times `dfalearn learn` beside other tools, as whole processes on one thread.

A peer is NAME:ALGORITHM=COMMAND, where ALGORITHM is rpni or edsm. In COMMAND, {train} and {test} stand
for files in Abbadingo format. If its last line of output is JSON with `states` and `accuracy`, those
are shown. With --aalpy, AALpy is a peer for RPNI.
"""

import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import chart
import measure

# The algorithm, the nominal states and the training words.
PROBLEMS = [
    ("rpni", 256, 36_992),
    ("rpni", 512, 115_000),
    ("rpni", 512, 1_000_000),
    ("edsm", 256, 36_992),
    ("edsm", 512, 115_000),
]


def run_learner(dfalearn: Path, train: Path, *options: object, repeats: int = 3) -> measure.Run:
    """Learn from `train`, and save the model beside it."""
    command = [dfalearn, "learn", train, "--json", "-o", train.with_suffix(".model.json"), *options]
    return measure.median_run(command, repeats)


def run_peer(process_result: measure.Run) -> tuple[object, object]:
    """The states and accuracy that a peer printed, if it did."""
    try:
        result = process_result.json()
        return result["states"], f"{result['accuracy']:.3f}"
    except (ValueError, LookupError, TypeError):
        return "", ""


def compare_with_peers(dfalearn: Path, directory: Path, peers: list[str], seed: int) -> Iterator[chart.Result]:
    """Each tool on each problem, dfalearn first."""
    for algorithm, states, words in PROBLEMS:
        prefix = directory / f"{states}-{words}"
        recipe = ["--states", states, "--words", words, "--seed", seed, "--prefix", prefix]
        measure.run([dfalearn, "generate", "abbadingo", *recipe])
        train, test = prefix.with_suffix(".train"), prefix.with_suffix(".test")
        problem = f"{algorithm.upper()}, {states} states, {words:,} words"
        for name in (algorithm, "auto"):
            process_result = run_learner(dfalearn, train, "--algorithm", name, "--threads", 1)
            score = measure.run([dfalearn, "score", train.with_suffix(".model.json"), test, "--json"]).json()
            yield chart.Result(
                problem, f"dfalearn {name}", process_result, process_result.json()["states"], f"{score['accuracy']:.3f}"
            )
        for peer in peers:
            label, command = peer.split("=", 1)
            if label.endswith(f":{algorithm}"):
                process_result = measure.run([part.format(train=train, test=test) for part in shlex.split(command)])
                yield chart.Result(problem, label.rsplit(":", 1)[0], process_result, *run_peer(process_result))


def add_ratios(results: list[chart.Result]) -> Iterator[list[object]]:
    dfalearn_result: dict[str, float] = {}
    for problem, tool, process_result, states, accuracy in results:
        ratio = process_result.cpu_seconds / dfalearn_result.setdefault(problem, process_result.cpu_seconds)
        yield [
            problem,
            tool,
            f"{process_result.cpu_seconds:.3f}",
            f"{ratio:.1f}",
            f"{process_result.megabytes:.0f}",
            states,
            accuracy,
        ]


def measure_real_files(dfalearn: Path, files: list[Path], directory: Path) -> Iterator[list[object]]:
    """EDSM's result, and its wall time on one thread and on two."""
    for file in files:
        command = [dfalearn, "learn", file, "--algorithm", "edsm", "--json", "-o", directory / "real.json", "--threads"]
        runs = [[measure.run([*command, threads]) for threads in (1, 2)] for _ in range(5)]
        one, two = (sorted(pair[index].wall_seconds for pair in runs)[2] for index in (0, 1))
        yield [file.name, runs[0][0].json()["states"], f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}"]


def main() -> None:
    parser = measure.parser(__doc__)
    parser.add_argument("--peer", action="append", default=[], metavar="NAME:ALGORITHM=COMMAND")
    parser.add_argument("--aalpy", action="store_true", help="AALpy must be installed for this Python")
    parser.add_argument("--real", type=Path, nargs="*", default=[], help="samples to time on one and two threads")
    parser.add_argument("--chart", type=Path, help="draw the peers' table as this SVG file; needs Matplotlib")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=["peers", "real"])
    options = parser.parse_args()
    if options.aalpy:
        script = Path(__file__).with_name("aalpy_learn.py")
        options.peer.append(f"AALpy:rpni={shlex.join([sys.executable, str(script)])} {{train}} {{test}}")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        if options.only in (None, "peers"):
            headings = ["Problem", "Tool", "CPU s", "Times ours", "MB", "States", "Accuracy"]
            results = list(compare_with_peers(options.dfalearn, directory, options.peer, options.seed))
            measure.print_table(headings, add_ratios(results))
            if options.chart:
                chart.draw_chart(results, options.chart)
        if options.only in (None, "real"):
            headings = ["File", "States", "Wall s, 1 thread", "Wall s, 2 threads", "Ratio"]
            measure.print_table(headings, measure_real_files(options.dfalearn, options.real, directory))


if __name__ == "__main__":
    main()
