"""Machines whose transitions have several outputs."""

import json
import math
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from ._model import Model


class Branch(NamedTuple):
    """One output of a transition.

    target: The next state, or `None` if it is unknown.
    observations: How often it was seen. It is 0 in a model that was given only probabilities.
    interval: The 95% confidence interval of `probability`, if there are observations.
    noise: Whether it is no more frequent here than on other transitions, so that a rule does not count it.
    """

    output: Any
    target: int | None
    observations: int
    probability: float
    interval: tuple[float, float] | None
    noise: bool


BranchTable = tuple[tuple[tuple[Branch, ...], ...], ...]


def parse_branches(table: dict[str, Any], model: Model) -> BranchTable:
    """Convert the `output_alphabet` and `transitions` of a model file, with the output tokens of `model`."""
    tokens = model._form.outputs.tokens_by_name()
    outputs = [tokens.get(name, name) for name in table["output_alphabet"]]

    def parse_branch(fields: dict[str, Any]) -> Branch:
        interval = tuple(fields["interval"]) if "interval" in fields else None
        output, is_noise = outputs[fields["output"]], fields.get("noise", False)
        return Branch(output, fields["target"], fields["count"], fields["probability"], interval, is_noise)

    return tuple(tuple(tuple(map(parse_branch, cell)) for cell in row) for row in table["transitions"])


class StochasticMealy(Model, kind="stochastic-mealy"):
    """A Mealy machine whose outputs are random. The state, the input and the output determine the next state.

    >>> from dfalearn import learn
    >>> link = learn([[("send", "ack")]] * 3 + [[("send", "lost")]], kind="stochastic-mealy")
    >>> link.probability([("send", "lost")])
    0.25
    """

    @cached_property
    def transitions(self) -> BranchTable:
        """For each state and input, its `Branch`es. There are none if the transition was never observed."""
        return parse_branches(json.loads(self.to_text()), self)

    def probability(self, steps: Iterable[tuple[Hashable, Any]]) -> float:
        """The probability of the outputs of these `(input, output)` steps, given the inputs. It is 0 if one is new."""
        state: int | None = 0
        factors, indices = [], {symbol: index for index, symbol in enumerate(self.alphabet)}
        for symbol, output in steps:
            cell = () if state is None or symbol not in indices else self.transitions[state][indices[symbol]]
            if (branch := next((branch for branch in cell if branch.output == output), None)) is None:
                return 0.0
            state = branch.target
            factors.append(branch.probability)
        return math.prod(factors, start=1.0)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, StochasticMealy):
            return NotImplemented
        return (self.alphabet, self.transitions) == (other.alphabet, other.transitions)

    def __hash__(self) -> int:
        return self.state_count
