"""The intended expression from a few valid and invalid strings, with and without questions to a simulated user.

    python bench/expressions.py [--forest DIRECTORY] [--seeds 1 2 3] [--verbose]

DIRECTORY is `benchmarks` of https://github.com/Marghrid/FOREST, whose conditions on captures are left out. The other
problems are generated. A problem is solved if the model and the intended expression agree on every nonempty string.
"""

import json
import random
import re
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import parser, print_table, run

PRINTABLE = [chr(code) for code in range(32, 127)]
FORMATS = [
    r"[A-Z]{2}[0-9]{7}",
    r"INV-[0-9]{4}-[0-9]{5}",
    r"[A-Z]{3}[0-9]{1,4}",
    r"\([0-9]{3}\) [0-9]{3}-[0-9]{4}",
    r"[0-9]{4}-W[0-9]{2}",
    r"[0-9]{4}Q[1-4]",
    r"v[0-9]+\.[0-9]+\.[0-9]+",
    r"[a-z]+_[0-9]{3}\.csv",
    r"0x[0-9a-f]{8}",
    r"[A-Z]{4}[0-9]{6}-[0-9]",
    r"CVE-[0-9]{4}-[0-9]{4,5}",
    r"[A-Z][0-9]{2}(\.[0-9])?",
    r"-?[0-9]+\.[0-9]{2}",
    r"[0-9]{1,3}%",
    r"[a-z]{2}_[A-Z]{2}",
    r"[A-Z]+-[0-9]+",
    r"[0-9]{4}\.[0-9]{5}(v[0-9])?",
    r"[0-9]{3}-[0-9]{4}[A-Z]?",
    r"@[a-z0-9]+",
    r"[0-9]+x[0-9]+",
    r"[0-9]{2}:[0-9]{2}(:[0-9]{2})?",
    r"[A-Z]{6}[0-9A-Z]{2}",
    r"[0-9]+ (kg|lb)",
    r"[a-z]+(\.[a-z]+)*",
]
LANGUAGES = [
    r"[ab]*abb",
    r"a+b+",
    r"(ab)+",
    r"[ab]*aa[ab]*",
    r"a*ba*ba*",
    r"b[ab]*b",
    r"(a|bb)*",
    r"[ab]*a[ab]",
    r"(aa)*b+",
    r"a+(ba+)*",
    r"a[bc]*a",
    r"(abc|c)+",
]


@dataclass(frozen=True)
class Problem:
    """An intended expression and its examples."""

    expected: str
    positive: list[str]
    negative: list[str]


class Automaton:
    """The DFA in a model file. An unknown symbol leads to the state `None`."""

    def __init__(self, path: Path) -> None:
        model = json.loads(path.read_text())
        self.initial, self.accepting, self.alphabet = model["initial"], set(model["accepting"]), model["alphabet"]
        rows = enumerate(model["transitions"])
        self.rows: dict[Any, dict[str, int]] = {
            state: dict(zip(self.alphabet, row, strict=True)) for state, row in rows
        }
        self.dead_states = {state for state, row in self.rows.items() if {*row.values()} == {state}} - self.accepting

    def is_equivalent(self, other: "Automaton") -> bool:
        """Compare the two on every nonempty string."""
        queue, visited = [(self.initial, other.initial)], set()
        for left, right in queue:
            for symbol in {*self.alphabet, *other.alphabet}:
                pair = self.rows.get(left, {}).get(symbol), other.rows.get(right, {}).get(symbol)
                if (pair[0] in self.accepting) != (pair[1] in other.accepting):
                    return False
                if pair not in visited:
                    visited.add(pair)
                    queue.append(pair)
        return True

    def draw_string(self, rng: random.Random) -> str:
        """Return an accepted string, by a walk that chooses uniformly among the next states and stopping."""
        state, text = self.initial, ""
        while True:
            row = self.rows[state]
            live = set(row.values()) - self.dead_states
            choices = [
                *sorted(live),
                *([state] if state in live else []),
                *([None] if text and state in self.accepting else []),
            ]
            if (state := rng.choice(choices)) is None:
                return text
            text += rng.choice([symbol for symbol, target in row.items() if target == state])


def compile_expression(command: Path, expression: str, path: Path) -> Automaton:
    run([command, "query", f"--regex={expression}", "--alphabet", json.dumps(PRINTABLE), "-o", path])
    return Automaton(path)


def generate_problem(expected: str, automaton: Automaton, counts: tuple[int, int], rng: random.Random) -> Problem:
    """Draw `counts` valid strings, and invalid strings that are one edit away from a valid one."""
    positive = list(dict.fromkeys(automaton.draw_string(rng) for _ in range(200)))[: counts[0]]

    def edit_string(text: str) -> str:
        index, symbol = rng.randrange(len(text)), rng.choice("".join(positive))
        return text[:index] + rng.choice(["", symbol, symbol + text[index]]) + text[index + 1 :]

    edits = dict.fromkeys(edit_string(rng.choice(positive)) for _ in range(1000))
    return Problem(
        expected, positive, [text for text in edits if text and not re.fullmatch(expected, text)][: counts[1]]
    )


def read_forest_problem(path: Path) -> Problem:
    _, *parts = re.split(r"^(\+\+|--|\+-|\*\*)\+?\s*$", path.read_text(), flags=re.MULTILINE)
    sections = {key: list(filter(None, text.splitlines())) for key, text in zip(parts[::2], parts[1::2], strict=True)}
    expected = re.split(r",? *\$[0-9] ", sections["**"][0])[0].strip()
    # A valid string may be followed by its captures.
    positive = [text if re.fullmatch(expected, text) else text.split(",")[0] for text in sections["++"]]
    return Problem(expected, positive, sections["--"])


def solve_problem(command: Path, problem: Problem, directory: Path, options: list[str]) -> tuple[int, float]:
    """Learn `model.json` in `directory`. Return the number of questions and the CPU seconds."""
    pairs = [(text, True) for text in problem.positive] + [(text, False) for text in problem.negative]
    sample = directory / "sample.jsonl"
    sample.write_text("".join(json.dumps({"word": text, "label": label}) + "\n" for text, label in pairs))
    arguments = [str(command), "learn", str(sample), "--threads", "1", "-o", str(directory / "model.json"), *options]
    question_count, start = 0, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    pipe = subprocess.PIPE
    with subprocess.Popen(arguments, stdin=pipe, stdout=subprocess.DEVNULL, stderr=pipe, text=True) as process:
        assert process.stdin and process.stderr
        for line in process.stderr:
            question = re.match(r'Is (".*") valid\?', line)
            assert question, line
            question_count += 1
            print(
                "y" if re.fullmatch(problem.expected, json.loads(question[1])) else "n", file=process.stdin, flush=True
            )
    return question_count, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--forest", type=Path, help="the directory of FOREST's problems")
    options.add_argument("--seeds", type=int, nargs="*", default=[1, 2, 3])
    options.add_argument("--modes", nargs="*", choices=["examples", "interactive"], default=["examples", "interactive"])
    options.add_argument("--verbose", action="store_true", help="list the problems that are not solved")
    given = options.parse_args()

    def generate_rows(directory: Path) -> Iterator[list[object]]:
        problem_sets = (
            {"FOREST": list(map(read_forest_problem, sorted(given.forest.glob("*.txt"))))} if given.forest else {}
        )
        expressions = (FORMATS + LANGUAGES if given.seeds else []) + [
            problem.expected for problem in problem_sets.get("FOREST", [])
        ]
        automata = {text: compile_expression(given.dfalearn, text, directory / "expected.json") for text in expressions}
        for name, texts, counts in [("Formats", FORMATS, (10, 5)), ("Languages", LANGUAGES, (8, 8))]:
            rngs = [random.Random(seed) for seed in given.seeds]
            problem_sets[name] = [generate_problem(text, automata[text], counts, rng) for rng in rngs for text in texts]
        for name, problems in problem_sets.items():
            for mode in given.modes if problems else []:
                solved_count, costs = 0, []
                for problem in problems:
                    flags = ["--interactive"] if mode == "interactive" else []
                    costs.append(solve_problem(given.dfalearn, problem, directory, flags))
                    if automata[problem.expected].is_equivalent(Automaton(directory / "model.json")):
                        solved_count += 1
                    elif given.verbose:
                        actual = run(
                            [given.dfalearn, "convert", directory / "model.json", "--to", "regex"], check=False
                        )
                        print(f"  {problem.expected}  gave  {actual.stdout.strip()[:100]}  after {costs[-1][0]}")
                columns = [
                    f"{statistics.median(column):.2g} / {max(column):.2g}" for column in zip(*costs, strict=True)
                ]
                yield [name, mode, f"{solved_count} of {len(problems)}", *columns]

    with tempfile.TemporaryDirectory() as directory:
        headings = ["Problems", "Mode", "Solved", "Questions, median / most", "CPU seconds, median / most"]
        print_table(headings, generate_rows(Path(directory)))


if __name__ == "__main__":
    main()
