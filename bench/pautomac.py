"""Excess perplexity on the PAutomaC problems: the competition's score over that of the source itself, less 1.

The problems are for academic research only (Verwer, Eyraud and de la Higuera, 2012). Give their directory, with files
such as 6.pautomac.train, 6.pautomac.test and 6.pautomac_solution.txt. Memory is measured by GNU time.

With --flexfringe, that program learns each problem under each of its --settings. Each of its models is scored in three
ways: by its own predictions, staying or restarting at a missing transition, and with dfalearn's smoothing. It is
credited with the lowest excess, the shortest time and the least memory of them all.
"""

import contextlib
import math
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from measure import parser, print_table, run

# The learner was tuned on none of these.
REPORTED = {
    "deterministic": [6, 7, 9, 24, 26, 42],
    "other": [2, 4, 5, 10, 12, 15, 17, 25, 29, 30, 44, 45],
}
READING = ["--format", "pautomac", "--json"]


@dataclass(frozen=True)
class Result:
    """What one learner achieves on one problem, and at what cost."""

    excess: float
    seconds: float
    megabytes: float

    def cells(self) -> list[str]:
        """For a table."""
        return [f"{self.excess:.3f}", f"{self.seconds:.2f}", f"{self.megabytes:.0f}"]


def measure_costs(command: Sequence[object], cpu_limit: int | None = None) -> tuple[float, float] | None:
    """CPU seconds and megabytes, unless it fails. The peak of a child of Python would include Python's own."""
    done = run(["time", "--format", "%M", *command], check=cpu_limit is None, cpu_limit=cpu_limit)
    return None if done.status else (done.cpu_seconds, int(done.stderr.split()[-1]) * 1024 / 1e6)


class Problem:
    """Runs learners on one problem, in the current directory."""

    def __init__(self, dfalearn: Path, stem: Path) -> None:
        self.dfalearn, self.stem = dfalearn, stem

    def excess(self, bits: list[float]) -> float:
        """In per cent. Both distributions are first normalised over the test words."""
        truth = [float(text) for text in Path(f"{self.stem}_solution.txt").read_text().split()[1:]]
        shift, whole = math.log2(sum(2**-each for each in bits)), sum(truth)
        pairs = zip(truth, bits, strict=True)
        return 100 * (2 ** sum(p / whole * (math.log2(p / whole) + each + shift) for p, each in pairs) - 1)

    def score(self, model: str) -> float:
        """The excess of a model file, as dfalearn reads it."""
        return self.excess(run([self.dfalearn, "classify", model, f"{self.stem}.test", *READING]).json()["bits"])

    def ours(self, effort: float) -> Result:
        """What dfalearn achieves."""
        options = ["--kind", "stochastic", "--effort", effort, "-o", "model.json", *READING]
        spent = measure_costs([self.dfalearn, "learn", f"{self.stem}.train", *options])
        assert spent
        return Result(self.score("model.json"), *spent)

    def flexfringe(self, command: Path, settings: list[Path], cpu_limit: int) -> Result:
        """The best that FlexFringe achieves. Its files have a label before each word."""
        for part in ("train", "test"):
            header, *words = Path(f"{self.stem}.{part}").read_text().splitlines()
            Path(part).write_text(header + "\n" + "".join(f"1 {word}\n" for word in words))
        results = []
        for setting in settings:
            shared = ["--ini", setting, "--finalprob", 1]
            spent = measure_costs([command, "train", *shared, "--output", "json", "--outputfile", "peer"], cpu_limit)
            if not spent:
                print(f"<!-- {setting.name} did not finish {self.stem.name} -->")
                continue
            excesses = [self.score("peer.final.json")]
            for way in ("--predictremain", "--predictreset"):
                predicting = ["--mode", "predict", "--aptafile", "peer.final.json", "--correction", 1, way, 1]
                run([command, "test", *shared, *predicting])
                rows = Path("peer.final.json.result").read_text().splitlines()[1:]
                excesses.append(self.excess([-float(row.split(";")[4]) / math.log(2) for row in rows]))
            results.append((min(excesses), *spent))
        if not results:
            raise SystemExit(f"FlexFringe finished {self.stem.name} under none of its settings")
        return Result(*map(min, zip(*results, strict=True)))


def generate_rows(results: Iterator[tuple[int, list[Result]]]) -> Iterator[list[object]]:
    """A row for each problem, and one for their geometric means."""
    every = []
    for number, learners in results:
        every.append(learners)
        yield [number, *(cell for result in learners for cell in result.cells())]
    columns = (zip(*map(astuple, learner), strict=True) for learner in zip(*every, strict=True))
    yield ["geometric mean", *(f"{statistics.geometric_mean(each):.4g}" for learner in columns for each in learner)]


def main() -> None:
    """Print a table for each kind of source."""
    options = parser(__doc__)
    options.add_argument("directory", type=Path)
    options.add_argument("--problems", type=int, nargs="+")
    options.add_argument("--effort", type=float, nargs="*", default=[0, 1])
    options.add_argument("--flexfringe", type=Path, help="its command")
    options.add_argument("--settings", type=Path, nargs="+", default=[], help="its ini files")
    options.add_argument("--cpu-limit", type=int, default=60, help="seconds for each of its runs")
    arguments = options.parse_args()
    if bool(arguments.flexfringe) != bool(arguments.settings):
        options.error("--flexfringe and --settings go together")
    dfalearn, directory = arguments.dfalearn.resolve(), arguments.directory.resolve()
    peers = [arguments.flexfringe.resolve()] if arguments.flexfringe else []
    settings = [setting.resolve() for setting in arguments.settings]

    def measure(number: int) -> tuple[int, list[Result]]:
        problem = Problem(dfalearn, directory / f"{number}.pautomac")
        theirs = [problem.flexfringe(peer, settings, arguments.cpu_limit) for peer in peers]
        return number, theirs + [problem.ours(effort) for effort in arguments.effort]

    names = ["FlexFringe"] * len(peers) + [f"Effort {effort:g}" for effort in arguments.effort]
    headings = [heading for name in names for heading in (f"{name}: excess %", "CPU s", "MB")]
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for kind, numbers in ({"chosen": arguments.problems} if arguments.problems else REPORTED).items():
            print_table([f"Problem, {kind}", *headings], generate_rows(map(measure, numbers)))


if __name__ == "__main__":
    main()
