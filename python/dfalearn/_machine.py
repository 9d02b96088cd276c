"""Mealy and Moore machines."""

import json
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from operator import index
from typing import Any, NamedTuple, Unpack

from ._model import Model
from ._sample import Reading
from ._stochastic_mealy import BranchTable, parse_branches
from ._words import Alphabet, Form, Word, as_list


@dataclass(frozen=True)
class OutputScore:
    """How well a machine fits traces or labelled words.

    A row is `wrong` if any of its outputs is, and otherwise `unknown` if any is. Each of the shortest `mistakes` has
    the "word" up to there, the "expected" and the "found" output, and the "case" and "line" of its row.
    """

    words: int
    accuracy: float
    wrong: int
    unknown: int
    steps: int
    step_accuracy: float
    wrong_steps: int
    unknown_steps: int
    mistakes: list[dict[str, Any]]


class Response(NamedTuple):
    """A machine's result for one word of a file, or one case of an event log. `output` is as from `predict`."""

    word: Any
    output: Any
    case: str | None


class Machine(Model):
    """A machine with outputs. `None` stands for an output or a transition that is unknown."""

    def _build(
        self, alphabet: Alphabet, transitions: Iterable[Iterable[int | None]], outputs: list[Any], initial: int
    ) -> None:
        form, names = Form.of_alphabet(alphabet)
        rows = outputs if self.kind == "mealy" else [outputs]
        distinct = dict.fromkeys(output for row in rows for output in row if output is not None)
        indices = {output: position for position, output in enumerate(distinct)}
        numbered = [[indices.get(output) for output in row] for row in rows]
        model = {
            "format": "dfalearn",
            "version": 1,
            "kind": self.kind,
            "alphabet": list(names),
            "split": "characters" if isinstance(names, str) else None,
            "output_alphabet": form.outputs.register_tokens(list(distinct)),
            "initial": index(initial),
            "transitions": [[None if target is None else index(target) for target in row] for row in transitions],
            "outputs": numbered if self.kind == "mealy" else numbered[0],
        }
        form.check_tokens()
        form.outputs.check_tokens()
        self.__setstate__((json.dumps(model), form, None))

    @cached_property
    def output_alphabet(self) -> tuple[Hashable, ...]:
        """The outputs, in order."""
        tokens = self._form.outputs.tokens_by_name()
        return tuple(tokens.get(name, name) for name in self._core.output_names())

    @cached_property
    def transitions(self) -> tuple[tuple[int | None, ...], ...]:
        """For each state, where each input leads."""
        return tuple(map(tuple, self._core.transitions()))

    @cached_property
    def observations(self) -> BranchTable | None:
        """For each state and input, a `Branch` for each output that was seen, if an unreliable system gave several."""
        table = json.loads(self.to_text()).get("observations")
        return None if table is None else parse_branches(table, self)

    def _get_outputs(self, indices: Iterable[int | None]) -> tuple[Any, ...]:
        return tuple(None if position is None else self.output_alphabet[position] for position in indices)

    def run(self, word: Word) -> list[Any]:
        """The output after each input. A Moore machine's output before any input comes first."""
        return self._core.respond([word], self._form, self.output_alphabet, False)[0]  # type: ignore[no-any-return]

    def predict(self, words: Iterable[Word]) -> list[Any]:
        """For each word: a Mealy machine's outputs as a list, or a Moore machine's last output."""
        return self._core.respond(as_list(words, "words"), self._form, self.output_alphabet, self.kind == "moore")

    def classify(self, source: Any, **reading: Unpack[Reading]) -> list[Response]:
        """Run it on each word or case of a list, a file or a frame. Outputs and labels there are ignored."""
        tokens = self._form.outputs.tokens_by_name()
        responses = []
        for word, _, case, _, names in self._classify(source, reading):
            outputs = [None if name is None else tokens.get(name, name) for name in names]
            responses.append(Response(word, outputs[0] if self.kind == "moore" else outputs, case))
        return responses

    def score(self, data: Any, labels: Any = None, *, mistakes: int = 5, **reading: Unpack[Reading]) -> OutputScore:
        """Measure it on traces or labelled words, given as to `learn`, and list up to `mistakes` wrong ones."""
        sample, form = self._read_sample(data, labels, reading)
        metrics, tokens = json.loads(sample.score_outputs(self._core, mistakes)), form.tokens_by_name()
        outputs = form.outputs.tokens_by_name()
        for mistake in metrics["mistakes"]:
            mistake["word"] = form.decode(mistake["word"], sample.separator(), tokens)
            mistake.update({key: outputs.get(mistake[key], mistake[key]) for key in ("expected", "found")})
        return OutputScore(**metrics)

    def to_mealy(self) -> "Mealy":
        """The minimal Mealy machine with the same output after each input."""
        return Mealy._from_native(self._core.as_kind("mealy"), self._form)

    def to_moore(self) -> "Moore":
        """The minimal Moore machine with the same output after each input."""
        return Moore._from_native(self._core.as_kind("moore"), self._form)


class Mealy(Machine, kind="mealy"):
    """A machine with an output on each transition. The constructor minimises and renumbers.

    From state `q`, `alphabet[i]` leads to `transitions[q][i]` and gives `outputs[q][i]`.

    >>> turnstile = Mealy(["coin", "push"], [[1, 0], [1, 0]], [["thanks", "locked"], ["thanks", "open"]])
    >>> turnstile.run(["coin", "push", "kick"])
    ['thanks', 'open', None]
    """

    def __init__(
        self,
        alphabet: Alphabet,
        transitions: Iterable[Iterable[int | None]],
        outputs: Iterable[Iterable[Hashable]],
        initial: int = 0,
    ) -> None:
        self._build(alphabet, transitions, [list(row) for row in outputs], initial)

    @cached_property
    def outputs(self) -> tuple[tuple[Any, ...], ...]:
        """For each state, the output on each input."""
        return tuple(map(self._get_outputs, self._core.outputs()))


class Moore(Machine, kind="moore"):
    """A machine with an output in each state, and so a label for each word. The constructor minimises and renumbers.

    >>> remainder = Moore("01", [[0, 1], [2, 0], [1, 2]], outputs=[0, 1, 2])
    >>> remainder.predict(["101", "110"]), remainder.run("10")
    ([2, 0], [0, 1, 2])
    """

    def __init__(
        self,
        alphabet: Alphabet,
        transitions: Iterable[Iterable[int | None]],
        outputs: Iterable[Hashable],
        initial: int = 0,
    ) -> None:
        self._build(alphabet, transitions, list(outputs), initial)

    @cached_property
    def outputs(self) -> tuple[Any, ...]:
        """The output of each state."""
        return self._get_outputs(row[0] for row in self._core.outputs())
