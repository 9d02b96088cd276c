"""Checks that Mealy and Moore machines pass between dfalearn and AALpy unchanged, in both directions.

It takes DOT files, and adds random machines of AALpy's. It needs `pip install aalpy`.
"""

import contextlib
import gzip
import io
import json
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from aalpy.utils import generate_random_deterministic_automata, load_automaton_from_file, save_automaton_to_file
from measure import parser, print_table, run


class Machine(NamedTuple):
    """A machine of either tool. `steps` gives a state's target and output for each input."""

    start: Any
    first_output: str | None
    steps: Callable[[Any], dict[str, tuple[Any, str]]]


def from_model_file(text: str) -> Machine:
    """A complete machine, as its model file has it."""
    model = json.loads(text)
    is_mealy = model["kind"] == "mealy"

    def get_output_name(output: int | None) -> Any:
        return None if output is None else model["output_alphabet"][output]

    def steps(state: int) -> dict[str, tuple[int, str]]:
        targets = model["transitions"][state]
        outputs = model["outputs"][state] if is_mealy else [model["outputs"][target] for target in targets]
        return dict(zip(model["alphabet"], zip(targets, map(get_output_name, outputs), strict=True), strict=True))

    return Machine(0, None if is_mealy else get_output_name(model["outputs"][0]), steps)


def from_aalpy(machine: Any, is_normalized: Callable[[Any], str] = str) -> Machine:
    """AALpy's machine, with its names as `is_normalized` spells them."""

    def steps(state: Any) -> dict[str, tuple[Any, str]]:
        return {
            is_normalized(symbol): (
                target,
                is_normalized(state.output_fun[symbol] if hasattr(state, "output_fun") else target.output),
            )
            for symbol, target in state.transitions.items()
        }

    start = machine.initial_state
    return Machine(start, is_normalized(start.output) if hasattr(start, "output") else None, steps)


def are_equivalent(own_machine: Machine, peer_machine: Machine) -> bool:
    """Whether they have the same inputs and outputs in every pair of states that some word reaches."""
    pairs = [(own_machine.start, peer_machine.start)]
    seen = set(pairs)
    for left, right in pairs:
        own_model, other = own_machine.steps(left), peer_machine.steps(right)
        if {symbol: step[1] for symbol, step in own_model.items()} != {
            symbol: step[1] for symbol, step in other.items()
        }:
            return False
        new_pairs = {(own_model[symbol][0], other[symbol][0]) for symbol in own_model} - seen
        seen |= new_pairs
        pairs += new_pairs
    return own_machine.first_output in (None, peer_machine.first_output)


def generate_files(directory: Path, count: int) -> Iterator[Path]:
    """What AALpy writes for random machines of both kinds."""
    random.seed(0)
    for number in range(count):
        path = directory / f"random-{number}.dot"
        machine = generate_random_deterministic_automata(["mealy", "moore"][number % 2], 3 + number, 3, 3)
        with contextlib.redirect_stdout(io.StringIO()):
            save_automaton_to_file(machine, path)
        yield path


def compare_files(dfalearn: Path, path: Path, directory: Path) -> Iterator[tuple[str, str]]:
    """Each check on one file, and how it ended."""
    model, written = directory / "model.json", directory / "written.dot"
    run([dfalearn, "convert", path, "-o", model])
    own_machine, kind = from_model_file(model.read_text()), json.loads(model.read_text())["kind"]
    written.write_bytes(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
    try:
        # AALpy keeps the spaces around a slash.
        peer_machine = from_aalpy(load_automaton_from_file(written, kind), lambda name: str(name).strip())
    except (AssertionError, AttributeError, IndexError, KeyError, ValueError):
        yield "Both read the file", "AALpy fails"
    else:
        yield "Both read the file", "same" if are_equivalent(own_machine, peer_machine) else "DIFFERENT"
    for kind in ("mealy", "moore"):
        run([dfalearn, "convert", path, "--kind", kind, "-o", model, "-o", written])
        same = are_equivalent(from_model_file(model.read_text()), from_aalpy(load_automaton_from_file(written, kind)))
        yield f"AALpy reads our DOT of it as a {kind.title()} machine", "same" if same else "DIFFERENT"


def main() -> None:
    """Print how many checks ended in each way, and fail if any machine differs."""
    arguments = parser(__doc__)
    arguments.add_argument("files", nargs="*", type=Path, help="complete Mealy or Moore machines in DOT")
    arguments.add_argument("--random", type=int, default=20, help="how many random machines to add")
    options = arguments.parse_args()
    names: dict[tuple[str, str], list[str]] = {}
    with tempfile.TemporaryDirectory() as name:
        for path in [*options.files, *generate_files(Path(name), options.random)]:
            for outcome in compare_files(options.dfalearn, path, Path(name)):
                names.setdefault(outcome, []).append(path.name)
    print_table(
        ["Check", "Outcome", "Files", "Such as"], ([*key, len(found), found[0]] for key, found in names.items())
    )
    raise SystemExit(any(outcome == "DIFFERENT" for _, outcome in names))


if __name__ == "__main__":
    main()
