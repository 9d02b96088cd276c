"""Leveled DFAs and OBDDs: counterexamples, time, and a check of every diagram against OxiDD.

With no FILE, leveled targets and chains of clauses are timed. All outputs of each FILE (PLA, CNF or AIGER) are learned
in one run, and then built by OxiDD, with and without complemented edges. That needs the oxidd package.
"""

import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from operator import and_, or_
from pathlib import Path
from typing import Any

from measure import median_run, parser, print_table, run

# An OxiDD function.
Bdd = Any


def save_levels(path: Path, levels: Sequence[Sequence[Sequence[int]]], accepting: Sequence[int], width: int) -> None:
    """Save rows whose targets are indices on the next level. The last level has `width` states."""
    rows: list[list[int]] = []
    for level in levels:
        start = len(rows) + len(level)
        rows += [[start + index for index in row] for row in level]
    first, sink = len(rows), len(rows) + width
    model = {"format": "dfalearn", "version": 1, "kind": "dfa", "alphabet": ["0", "1"], "initial": 0}
    rows += [[sink, sink]] * (width + 1)
    path.write_text(json.dumps({**model, "accepting": [first + index for index in accepting], "transitions": rows}))


def save_hidden_weighted_bit(path: Path, length: int) -> None:
    tree = [[[2 * index, 2 * index + 1] for index in range(2**level)] for level in range(length)]
    ones = [row for row in range(1, 2**length) if row >> (length - row.bit_count()) & 1]
    save_levels(path, tree, ones, 2**length)


def save_random_levels(path: Path, length: int, width: int) -> None:
    draw = random.Random(1)
    widths = [min(2**level, width, 2**2 ** min(length - level, 5)) for level in range(length + 1)]
    levels = []
    for above, below in pairwise(widths):
        # Distinct rows that together reach every state below.
        order = draw.sample(range(below), below)
        rows = {(order[index], order[(index + 1) % below]) for index in range(0, below, 2)}
        while len(rows) < above:
            rows.add((draw.randrange(below), draw.randrange(below)))
        levels.append(draw.sample(sorted(rows), above))
    save_levels(path, levels, [1], 2)


def measure_leveled_targets(command: Path, target: Path) -> Iterator[list[object]]:
    def build_row(name: str, length: int, published: bool) -> list[object]:
        query = [command, "query", "--target", target, "--length", length, "--json"]
        process_result = median_run(query)
        slow = f"{run([*query, '--algorithm', 'leveled-redirect']).json()['counterexamples']:,}" if published else ""
        states, count = process_result.json()["states"], process_result.json()["counterexamples"]
        return [name, length, f"{states:,}", slow, f"{count:,}", f"{process_result.cpu_seconds:.2f}"]

    save_hidden_weighted_bit(target, 14)
    yield build_row("hidden weighted bit", 14, True)
    for length, width in [(16, 200), (22, 25_000), (40, 4_200), (120, 1_000)]:
        save_random_levels(target, length, width)
        yield build_row("random", length, length < 20)


def measure_chains(command: Path, formula: Path) -> Iterator[list[object]]:
    """Formulas whose clauses join each variable to the next."""
    for length in [1_000, 10_000, 100_000]:
        row: list[object] = [f"{length:,}"]
        for sign in ["", "-"]:
            clauses = "".join(f"{sign}{variable} {variable + 1} 0\n" for variable in range(1, length))
            formula.write_text(f"p cnf {length} {length - 1}\n{clauses}")
            process_result = median_run([command, "obdd", formula, "--json"], 5)
            row += [f"{process_result.json()['equivalence_queries']:,}", f"{process_result.cpu_seconds:.3f}"]
        yield row


class Peer:
    """An OxiDD manager whose variables stand in a given order."""

    def __init__(self, order: Sequence[int], complemented: bool = False) -> None:
        from oxidd.bcdd import BCDDManager
        from oxidd.bdd import BDDManager

        self.manager = (BCDDManager if complemented else BDDManager)(1 << 24, 1 << 20, 1)
        self.manager.add_vars(len(order))
        levels = {variable: level for level, variable in enumerate(order)}
        self.variables = [self.manager.var(levels[variable]) for variable in range(len(order))]
        self.false, self.true = self.manager.false(), self.manager.true()

    def blif(self, text: str) -> list[Bdd]:
        """The outputs of a netlist of multiplexers."""
        lines = [line.split() for line in text.splitlines()]
        signals = dict(zip(lines[1][1:], self.variables, strict=True))
        for line, after in pairwise(lines):
            match line:
                case [".names", name]:
                    signals[name] = self.true if after == ["1"] else self.false
                case [".names", source, name]:
                    signals[name] = signals[source]
                case [".names", variable, low, high, name]:
                    signals[name] = signals[variable].ite(signals[high], signals[low])
        return [signals[name] for name in lines[2][1:]]


@dataclass
class Function:
    """A file, read without dfalearn."""

    inputs: int = 0
    outputs: list[int] = field(default_factory=list)
    gates: dict[int, tuple[int, int]] = field(default_factory=dict)
    literals: list[int] = field(default_factory=list)
    clauses: list[list[int]] | None = None
    rows: list[str] | None = None
    kind: str = "fd"

    def convenient_order(self) -> list[int]:
        """For a formula, the order of first mention, in which conjoining its clauses stays small."""
        mentioned = [abs(literal) - 1 for clause in self.clauses or [] for literal in clause]
        return list(dict.fromkeys([*mentioned, *range(self.inputs)]))

    def bounds(self, peer: Peer) -> list[tuple[Bdd, Bdd]]:
        """Each output with its don't-cares as 0, and as 1."""
        if self.rows is not None:
            sets = ([self.union(peer, output, marks) for marks in ["14", "-2", "0"]] for output in self.outputs)
            return [(on, ~off if "r" in self.kind else on | free if "d" in self.kind else on) for on, free, off in sets]
        if self.clauses is not None:
            value = peer.true
            for clause in self.clauses:
                signed = (peer.variables[n - 1] if n > 0 else ~peer.variables[-n - 1] for n in clause)
                value &= reduce(or_, signed, peer.false)
            return [(value, value)]
        nodes = {0: peer.false, **dict(zip(self.literals, peer.variables, strict=True))}

        def build(literal: int) -> Bdd:
            if literal & ~1 not in nodes:
                left, right = self.gates[literal & ~1]
                nodes[literal & ~1] = build(left) & build(right)
            return ~nodes[literal & ~1] if literal & 1 else nodes[literal]

        return [(value, value) for value in map(build, self.outputs)]

    def seconds_to_build(self, complemented: bool) -> float:
        """Every output in one fresh manager, which is made before the clock starts."""
        peer = Peer(self.convenient_order(), complemented)
        started = time.process_time()
        self.bounds(peer)
        return time.process_time() - started

    def union(self, peer: Peer, output: int, marks: str) -> Bdd:
        def build_cube(row: str) -> Bdd:
            cells = [(cell, variable) for cell, variable in zip(row, peer.variables, strict=False) if cell in "01"]
            return reduce(and_, (variable if cell == "1" else ~variable for cell, variable in cells[::-1]), peer.true)

        return reduce(
            or_, (build_cube(row) for row in self.rows or [] if row[self.inputs + output] in marks), peer.false
        )


def read_aiger(path: Path) -> Function:
    with path.open("rb") as file:

        def read_line() -> list[int]:
            return [int(word) for word in file.readline().split()]

        def read_delta() -> int:
            byte = file.read(1)[0]
            return byte if byte < 128 else byte - 128 + 128 * read_delta()

        binary = file.read(3) == b"aig"
        _, inputs, _, outputs, gates = read_line()[:5]
        literals = [2 * index + 2 if binary else read_line()[0] for index in range(inputs)]
        function = Function(inputs, [read_line()[0] for _ in range(outputs)], literals=literals)
        for gate in range(2 * inputs + 2, 2 * (inputs + gates) + 2, 2):
            literal, left, right = (gate, first := gate - read_delta(), first - read_delta()) if binary else read_line()
            function.gates[literal] = (left, right)
    return function


def read(path: Path) -> Function:
    if path.suffix in [".aag", ".aig"]:
        return read_aiger(path)
    lines = [line.split() for line in path.read_text().splitlines() if line.strip() and line[0] not in "c#"]
    if path.suffix == ".cnf":
        clauses: list[list[int]] = [[]]
        for literal in (int(word) for line in lines[1:] for word in line):
            if literal:
                clauses[-1].append(literal)
            else:
                clauses.append([])
        return Function(int(lines[0][2]), [0], clauses=clauses[:-1])
    keywords = {line[0]: line[-1] for line in lines if line[0][0] == "."}
    rows = ["".join(line).replace("|", "") for line in lines if line[0][0] != "."]
    return Function(int(keywords[".i"]), list(range(int(keywords[".o"]))), rows=rows, kind=keywords.get(".type", "fd"))


def check_file(command: Path, path: Path, blif: Path, repeats: int) -> list[object]:
    """Learn every output, have OxiDD confirm each, and sum the sizes and times."""
    learn = [command, "obdd", path, "--all-outputs", "--json"]
    first = run([*learn, "-o", blif], check=False)
    if first.status != 0:
        return [path.name, f"refused: {first.stderr.split(': ', 2)[-1].strip()}"]
    function, reports, netlist = read(path), first.json()["diagrams"], blif.read_text()
    peer, natural = Peer(function.convenient_order()), Peer(range(function.inputs))
    outputs = zip(reports, function.bounds(peer), peer.blif(netlist), natural.blif(netlist), strict=True)
    for report, (low, high), learned, ordered in outputs:
        metrics = (ordered.node_count(), ordered.sat_count(function.inputs))
        if not (low.imp(learned) & learned.imp(high)).valid() or metrics != (
            report["obdd_nodes"],
            int(report["models"]),
        ):
            raise SystemExit(f"OxiDD disagrees on output {report['output']} of {path}")
    # The three alternate, so that background load affects them equally.
    rounds = [[run(learn).cpu_seconds, *map(function.seconds_to_build, [False, True])] for _ in range(repeats)]
    seconds = [f"{statistics.median(column):.3f}" for column in zip(*rounds, strict=True)]

    def format_total(completion: str = "") -> str:
        return f"{sum(report.get('completions', {}).get(completion, report)['states'] for report in reports):,}"

    partial = any("completions" in report for report in reports)
    fills = [format_total(f"filled_with_{bit}") if partial else "" for bit in "01"]
    nodes = f"{sum(report['obdd_nodes'] for report in reports):,}"
    queries = f"{first.json()['equivalence_queries']:,}"
    return [path.name, function.inputs, len(reports), format_total(), *fills, nodes, queries, *seconds]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("files", metavar="FILE", type=Path, nargs="*", help="with none, leveled targets are timed")
    options.add_argument("--repeats", type=int, default=5, help="the runs of which a time is the median")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        if arguments.files:
            sizes, blif = ["States", "Filled with 0", "Filled with 1", "OBDD nodes"], Path(directory, "out.blif")
            times = ["dfalearn s", "OxiDD s", "OxiDD s, complemented edges"]
            rows = (check_file(arguments.dfalearn, path, blif, arguments.repeats) for path in arguments.files)
            print_table(["File", "Inputs", "Outputs", *sizes, "Queries", *times], rows)
        else:
            headings = ["Target", "Length", "States", "`leveled-redirect`", "`redirect-tree`", "Its CPU s"]
            print_table(headings, measure_leveled_targets(arguments.dfalearn, Path(directory, "target.json")))
            headings = ["Variables", "Or: queries", "CPU s", "Implies: queries", "CPU s"]
            print_table(headings, measure_chains(arguments.dfalearn, Path(directory, "chain.cnf")))


if __name__ == "__main__":
    main()
