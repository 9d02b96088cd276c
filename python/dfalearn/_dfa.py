"""Deterministic finite automata."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import index
from typing import Any, NamedTuple, Self, Unpack

from ._errors import InputError
from ._job import Running, start_job
from ._model import Model
from ._native import Automaton
from ._sample import Reading
from ._words import Alphabet, Form, Word, as_list


@dataclass(frozen=True)
class Score:
    """How well a model fits labelled words. `mistakes` has the smallest `(word, label)` that it misclassifies.

    `balanced_rate` is the harmonic mean of the true positive and true negative rates, if both labels occur.
    `mistake_details` gives each mistake's "word", "label" and "count" of rows, the "case" and "line" of the first,
    and "hopeless_at": the number of symbols after which no continuation is accepted.
    """

    accuracy: float
    balanced_rate: float | None
    true_positives: int
    false_positives: int
    true_negatives: int
    false_negatives: int
    unknown_symbol_words: int
    mistakes: list[tuple[Any, bool]]
    words: int
    mistake_details: list[dict[str, Any]]


class Verdict(NamedTuple):
    """A DFA's result for one word of a file, or one case of an event log.

    `hopeless_at` is the number of symbols after which no continuation is accepted.
    """

    word: Any
    accepted: bool
    case: str | None
    hopeless_at: int | None


class Dfa(Model, kind="dfa"):
    """A complete deterministic finite automaton. It is immutable, and state 0 is the initial one.

    `transitions[q][i]` is the state reached from `q` on `alphabet[i]`. The constructor minimises and renumbers.
    A word with a symbol from outside the alphabet is rejected.

    >>> even = Dfa("ab", transitions=[[1, 0], [0, 1]], accepting=[0])
    >>> "abab" in even, even == Dfa.from_regex("(b*ab*a)*b*"), (even & ~even).smallest_word()
    (True, True, None)
    """

    def __init__(
        self, alphabet: Alphabet, transitions: Iterable[Iterable[int]], accepting: Iterable[int], initial: int = 0
    ) -> None:
        form, names = Form.of_alphabet(alphabet)
        form.check_tokens()
        if isinstance(transitions, Mapping):
            raise InputError("transitions must have a row for each state, with a target for each symbol")
        model = {
            "format": "dfalearn",
            "version": 1,
            "kind": "dfa",
            "alphabet": list(names),
            "split": "characters" if isinstance(names, str) else None,
            "initial": index(initial),
            "accepting": list(map(index, accepting)),
            "transitions": [list(map(index, row)) for row in transitions],
        }
        self.__setstate__((json.dumps(model), form, None))

    @classmethod
    def from_regex(cls, pattern: str, alphabet: Alphabet | None = None, **running: Unpack[Running]) -> Self:
        """The words that `pattern` matches whole, in the syntax of Rust's `regex` crate.

        Without `alphabet`, the symbols are the characters that the pattern names.
        """
        form, names = (Form(), None) if alphabet is None else Form.of_alphabet(alphabet)
        with start_job(running) as job:
            return cls._from_native(Automaton.from_regex(pattern, names, job), form)

    @cached_property
    def accepting(self) -> frozenset[int]:
        """The accepting states."""
        return frozenset(state for state, (accepts,) in enumerate(self._core.outputs()) if accepts)

    @cached_property
    def transitions(self) -> tuple[tuple[int, ...], ...]:
        """For each state, where each symbol leads."""
        return tuple(map(tuple, self._core.transitions()))  # type: ignore[arg-type]

    def accepts(self, word: Word) -> bool:
        """Whether `word` is in the language. `word in dfa` is the same."""
        return self._core.accepts(word, self._form)

    __contains__ = accepts

    def predict(self, words: Iterable[Word]) -> list[bool]:
        """Whether each word is in the language.

        >>> Dfa.from_regex("a+").predict(["aa", "", "ab"])
        [True, False, False]
        """
        return self._core.predict(as_list(words, "words"), self._form)

    def classify(self, source: Any, **reading: Unpack[Reading]) -> list[Verdict]:
        """Classify each word or case of a list, a file or a frame. Labels are not needed."""
        return [Verdict(*row[:4]) for row in self._classify(source, reading)]

    def score(
        self,
        data: Any = None,
        labels: Any = None,
        *,
        positive: Any = None,
        negative: Any = None,
        mistakes: int = 5,
        **reading: Unpack[Reading],
    ) -> Score:
        """Measure it on labelled words, given as to `learn`, and list up to `mistakes` mistakes.

        >>> score = Dfa.from_regex("a+").score([("a", True), ("", True)])
        >>> score.accuracy, score.mistakes
        (0.5, [('', True)])
        """
        sample, form = self._read_sample(data, labels, reading, [(positive, True), (negative, False)])
        text, misclassified = sample.score(self._core, form, mistakes)
        metrics = json.loads(text)
        details = [
            found | {"word": word} for found, (word, _) in zip(metrics.pop("mistakes"), misclassified, strict=True)
        ]
        return Score(**metrics, mistakes=misclassified, mistake_details=details)

    def differences(self, other: "Dfa", count: int = 5) -> list[tuple[Any, bool]]:
        """The `count` smallest words that just one of the two accepts, each with whether that is this one."""
        return self._core.differences(other._core, self._form | other._form, count)

    def smallest_word(self) -> Any:
        """The smallest word that it accepts, or `None` if there is none."""
        return self.difference(self - self)

    def over(self, alphabet: Alphabet) -> "Dfa":
        """Its words over another alphabet. New symbols are rejected, and so are in the complement."""
        form, names = Form.of_alphabet(alphabet)
        return Dfa._from_native(self._core.over(names), form)

    def to_regex(self, dialect: str | None = None) -> str:
        """A regular expression for the language.

        dialect: "python", "javascript", "pcre", "re2" or "posix", for an anchored expression in that engine's syntax.

        >>> Dfa.from_regex("aa*").to_regex()
        'a+'
        """
        return self._core.to_regex(dialect)

    def _combine(self, other: object, truth_table: Sequence[Sequence[bool]]) -> "Dfa":
        if not isinstance(other, Dfa):
            return NotImplemented  # type: ignore[no-any-return]
        return Dfa._from_native(self._core.combine(other._core, truth_table), self._form | other._form)

    def __and__(self, other: "Dfa") -> "Dfa":
        return self._combine(other, [[False, False], [False, True]])

    def __or__(self, other: "Dfa") -> "Dfa":
        return self._combine(other, [[False, True], [True, True]])

    def __sub__(self, other: "Dfa") -> "Dfa":
        return self._combine(other, [[False, False], [True, False]])

    def __xor__(self, other: "Dfa") -> "Dfa":
        return self._combine(other, [[False, True], [True, False]])

    def __invert__(self) -> "Dfa":
        return Dfa._from_native(self._core.complement(), self._form)
