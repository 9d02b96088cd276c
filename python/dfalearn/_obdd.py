"""Boolean functions as decision diagrams."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, Unpack, overload

from ._dfa import Dfa
from ._errors import InputError
from ._job import Running, start_job
from ._native import Diagram
from ._report import Report
from ._words import Form, Path


class Obdd:
    """One output of a Boolean function, as `obdd` learned it.

    output: The function's name.
    variables: The inputs, in the order in which they are read.
    node_count: The nodes of the reduced OBDD, with its terminals.
    state_count: The states of the leveled DFA.
    """

    def __init__(self, core: Diagram, report: Report) -> None:
        inputs, order, output = core.names()
        self._core = core
        self.output: str = output
        self.variables: list[str] = [inputs[index] for index in order]
        self.node_count: int = core.node_count()
        self.state_count: int = core.state_count()
        self.report: Report = report

    @cached_property
    def model_count(self) -> int:
        """The exact number of rows on which the function is 1."""
        return int.from_bytes(self._core.model_count(), "little")

    @cached_property
    def dfa(self) -> Dfa:
        """The DFA that accepts those rows, as strings of bits in the order of `variables`."""
        return Dfa._from_native(self._core.automaton())

    def save(self, path: Path) -> None:
        """Write the OBDD as .blif or .obdd.dot, the leveled DFA as .dot, or `dfa` in any other model format."""
        self._core.save(path)

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, (self.dfa, self._core.names(), self.report)

    def __repr__(self) -> str:
        return f"<Obdd {self.output!r}: {len(self.variables)} variables, {self.node_count} nodes>"


def _restore(dfa: Dfa, names: tuple[list[str], list[int], str], report: Report) -> Obdd:
    return Obdd(Diagram.restore(dfa._core, names, report.guarantee == "incomplete"), report)


class Obdds(Sequence[Obdd]):
    """Every output of a Boolean function, in the file's order.

    report: The queries of all outputs together, and the weakest of their guarantees.
    """

    def __init__(self, outputs: list[Obdd], report: Report) -> None:
        self._outputs = outputs
        self.report: Report = report

    @overload
    def __getitem__(self, index: int) -> Obdd: ...
    @overload
    def __getitem__(self, index: slice) -> list[Obdd]: ...
    def __getitem__(self, index: int | slice) -> Obdd | list[Obdd]:
        return self._outputs[index]

    def __len__(self) -> int:
        return len(self._outputs)

    def save(self, path: Path) -> None:
        """Write one OBDD with a root for each output, as .blif or .obdd.dot."""
        Diagram.save_all([output._core for output in self._outputs], path)

    def __repr__(self) -> str:
        return f"<Obdds: {len(self)} outputs of {len(self[0].variables)} variables>"


@overload
def obdd(
    source: Path | bytes,
    output_index: int | str = 0,
    *,
    all_outputs: Literal[False] = False,
    order: str | Iterable[str | int] | None = None,
    algorithm: str = "auto",
    backend: str = "auto",
    max_states: int | None = None,
    **running: Unpack[Running],
) -> Obdd: ...
@overload
def obdd(
    source: Path | bytes,
    *,
    all_outputs: Literal[True],
    order: str | Iterable[str | int] | None = None,
    algorithm: str = "auto",
    backend: str = "auto",
    max_states: int | None = None,
    **running: Unpack[Running],
) -> Obdds: ...
def obdd(
    source: Path | bytes,
    output_index: int | str = 0,
    *,
    all_outputs: bool = False,
    order: str | Iterable[str | int] | None = None,
    algorithm: str = "auto",
    backend: str = "auto",
    max_states: int | None = None,
    **running: Unpack[Running],
) -> Obdd | Obdds:
    r"""Learn the OBDD of a PLA table, a CNF formula or an AIGER circuit.

    source: A file's path, or its content as bytes.
    output_index: Which output, by number from 0 or by name.
    all_outputs: Learn every output, and return them as `Obdds`.
    order: "reverse", or every input by name or number; by default the file's order.
    algorithm: "auto", "redirect-tree" or "leveled-redirect".
    backend: What the teacher answers from: "auto", "bdd" or "sat". The diagram is the same.
    max_states: The maximum number of states for one output.

    >>> either = obdd(b"p cnf 2 1\n1 2 0\n")
    >>> either.model_count, either.node_count, "00" in either.dfa
    (3, 4, False)
    """
    if all_outputs and output_index != 0:
        raise InputError("give output_index or all_outputs, not both")
    order_text = order if order is None or isinstance(order, str) else ",".join(map(str, order))
    options = (algorithm, backend, max_states, str(output_index), order_text)
    with start_job(running) as job:
        content = ("bytes", source) if isinstance(source, bytes) else os.fspath(source)
        if not all_outputs:
            return _from_native(Diagram(content, options, job))
        cores, report = Diagram.learn_all(content, options, job)
    return Obdds([_from_native(core) for core in cores], Report._parse(report, Form(), ""))


def _from_native(core: Diagram) -> Obdd:
    return Obdd(core, Report._parse(core.report(), Form(), ""))
