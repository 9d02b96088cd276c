"""Times the Python package, from lists, beside AALpy in the same process and beside the command.

Run it where a release build of the package is installed, and AALpy too for --aalpy.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import measure

import dfalearn

Pairs = list[tuple[Any, bool]]


def measure_cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    """The median CPU time of all threads."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return statistics.median(times)


def run_aalpy(algorithm: str, pairs: Pairs) -> tuple[float, int]:
    """AALpy's time and number of states, once, from the tuples that it takes."""
    from aalpy.learning_algs import run_EDSM, run_RPNI

    data = [(tuple(word), label) for word, label in pairs]
    started = time.process_time()
    model = {"rpni": run_RPNI, "edsm": run_EDSM}[algorithm](data, automaton_type="dfa", print_info=False)
    return time.process_time() - started, len(model.states)


def compare_interfaces(algorithm: str, pairs: Pairs, command: Path, with_aalpy: bool) -> list[object]:
    tuples = [(tuple(word), label) for word, label in pairs]
    from_lists = measure_cpu_seconds(lambda: dfalearn.learn(pairs, algorithm=algorithm, progress=False), 5)
    from_tuples = measure_cpu_seconds(lambda: dfalearn.learn(tuples, algorithm=algorithm, progress=False), 5)
    states = dfalearn.learn(pairs, algorithm=algorithm, progress=False).state_count
    tuples.clear()
    with tempfile.TemporaryDirectory() as directory:
        # In the order given: sorted rows would be quicker to read.
        path = Path(directory, "words.csv")
        path.write_text("word,label\n" + "".join(f"{word},{label:d}\n" for word, label in pairs))
        whole = measure.median_run([command, "learn", path, "--algorithm", algorithm, "--json"], 5).cpu_seconds
    row: list[object] = [f"{algorithm}, {len(pairs):,} words", f"{from_lists:.3f} s, {states} states"]
    row += [f"{from_tuples:.3f} s", f"{whole:.3f} s", f"{from_lists / whole:.2f}"]
    if not with_aalpy:
        return [*row, "", ""]
    peer_seconds, peer_states = run_aalpy(algorithm, pairs)
    return [*row, f"{peer_seconds:.1f} s, {peer_states} states", f"{peer_seconds / from_lists:.0f}"]


def main() -> None:
    parser = measure.parser(__doc__)
    parser.add_argument("--aalpy", action="store_true", help="also time AALpy, which takes minutes")
    arguments = parser.parse_args()

    large = dfalearn.generate.abbadingo(512, 1_000_000, seed=1)
    problems = [("edsm", dfalearn.generate.abbadingo(64, 4456, seed=1).train), ("rpni", large.train)]
    measure.print_table(
        ["Problem", "From strings", "From tuples", "Command", "Strings / command", "AALpy", "AALpy / strings"],
        (compare_interfaces(algorithm, pairs, arguments.dfalearn, arguments.aalpy) for algorithm, pairs in problems),
    )

    def measure_prediction(length: int) -> list[object]:
        words = [word for word, _ in dfalearn.sample(large.target, "uniform", 1_000_000, length=length)]
        return [length, f"{1 / measure_cpu_seconds(lambda: large.target.predict(words), 5):.1f}"]

    measure.print_table(
        ["Symbols in a word", "Millions of words predicted a second"], map(measure_prediction, [10, 20])
    )


if __name__ == "__main__":
    main()
