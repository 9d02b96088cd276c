"""Models with counts: the probabilistic DFA and the anomaly detector."""

import json
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Unpack

from . import _native
from ._dfa import Dfa
from ._job import Running, start_job
from ._model import Model
from ._sample import Reading, to_unlabelled_source
from ._words import Word, as_list


@dataclass(frozen=True)
class Likelihood:
    """How likely a stochastic model finds some words. `perplexity` is for each symbol or ending."""

    perplexity: float
    bits_per_word: float
    bits: float
    words: int
    symbols: int
    unknown_symbol_words: int


@dataclass(frozen=True)
class Alarms:
    """The alarms that a detector raises on `normal` and `anomalous` traces. A rate with no denominator is `None`."""

    words: int
    normal: int
    false_alarms: int
    false_alarm_rate: float | None
    anomalous: int
    found: int
    precision: float | None
    recall: float | None
    f1: float | None


class Surprise(NamedTuple):
    """The bits of one word of a file, or one case of an event log. It stands for so many `copies` in a ranking."""

    word: Any
    bits: float
    case: str | None
    copies: int


@dataclass(frozen=True)
class Diagnosis:
    """A detector's result for one trace. The fields after `copies` are `None` unless it was asked to explain.

    score: Above 1, the trace is anomalous.
    copies: In a ranking, how many traces are the same.
    story: The explanation, for a person.
    deviations: Where its order is unusual: the "event" "at" a position from 1, and those "expected". `None` is the end.
    miscounts: Each "event" whose count is unusual: how many were "found" and "expected", "given" the counts of others.
    odd_throughout: Whether its steps are, on average, so surprising that they raise an alarm.
    durations: Each step that is too slow or quick: its "event", "at", "kind", "seconds", "median" and "spreads".
    edits: A few that repair it, if they were found: each "edit" is "insert", "delete", "replace" or "swap".
    """

    word: Any
    normal: bool
    score: float
    case: str | None
    copies: int = 1
    story: str | None = None
    deviations: list[dict[str, Any]] | None = None
    miscounts: list[dict[str, Any]] | None = None
    edits: list[dict[str, Any]] | None = None
    odd_throughout: bool | None = None
    durations: list[dict[str, Any]] | None = None


class StepDuration(NamedTuple):
    """The usual duration of an event in one `state`, or in any other if that is `None`.

    kind: "delay" since the previous event, or "span" from the event's start to its end.
    median: In seconds.
    spread: A robust standard deviation of the duration's natural logarithm.
    """

    kind: str
    state: int | None
    event: Hashable
    median: float
    spread: float


class _Counted(Model):
    """An automaton that knows how often its sample took each step."""

    @cached_property
    def transitions(self) -> tuple[tuple[int | None, ...], ...]:
        """For each state, where each symbol leads, or `None` if the sample never showed that."""
        return tuple(map(tuple, self._core.transitions()))

    def to_dfa(self) -> Dfa:
        """The minimal DFA of the words that take only steps that were counted."""
        return Dfa._from_native(self._core.as_kind("dfa"), self._form)

    def _compute_scores(self, words: Iterable[Word]) -> list[float]:
        return _native.scores(self._core, as_list(words, "words"), self._form)

    def _classify_rows(self, source: Any, explain: bool, top: int | None, reading: Reading) -> list[dict[str, Any]]:
        with start_job(reading, Reading) as job:
            content, options = to_unlabelled_source(source, reading, self.kind, self._form)
            text = _native.classify_scored(self._core, content, options, explain, top, job)
        separator, tokens = self._core.separator(), self._form.tokens_by_name()
        return [row | {"word": self._form.decode(row["word"], separator, tokens)} for row in json.loads(text)]

    def _measure(self, data: Any, labels: Any, reading: Reading) -> Any:
        return json.loads(_native.measure(self._core, self._read_sample(data, labels, reading)[0]))

    def __eq__(self, other: object) -> bool:
        return self.to_text() == other.to_text() if isinstance(other, _Counted) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.endings)


class Stochastic(_Counted, kind="stochastic"):
    """A probabilistic DFA, from `learn(kind="stochastic")`. No word is impossible.

    >>> from dfalearn import learn
    >>> model = learn(["ab", "ab", "ab", "b"] * 100, kind="stochastic")
    >>> round(model.probability("ab"), 2), round(model.next_chances("ab")[None], 2)
    (0.75, 1.0)
    """

    def bits(self, word: Word) -> float:
        """-lg of the probability of a word, its ending included. It is always finite."""
        return self._compute_scores([word])[0]

    def probability(self, word: Word) -> float:
        """The probability of a word. That of a long one may be too small for a float, where its `bits` are not."""
        return float(2.0 ** -self.bits(word))

    def predict(self, words: Iterable[Word]) -> list[float]:
        """The `bits` of each word."""
        return self._compute_scores(words)

    def next_chances(self, prefix: Word = ()) -> dict[Hashable, float]:
        """The probability of each symbol after `prefix`. That of ending there is under `None`."""
        return dict(
            zip((*self.alphabet, None), _native.next_probabilities(self._core, prefix, self._form), strict=True)
        )

    def sample(self, count: int = 1000, *, seed: int = 0, **running: Unpack[Running]) -> list[Any]:
        """Draw words, each with its probability."""
        with start_job(running) as job:
            return _native.draw_words_by_probability(self._core, self._form, count, seed, job)

    def classify(self, source: Any, *, top: int | None = None, **reading: Unpack[Reading]) -> list[Surprise]:
        """The bits of each word or case of a list, a file or a frame, or of only the `top` least likely, in order."""
        rows = self._classify_rows(source, False, top, reading)
        return [Surprise(row["word"], row["bits"], row["case"], row.get("copies", 1)) for row in rows]

    def score(self, data: Any, labels: Any = None, **reading: Unpack[Reading]) -> Likelihood:
        """Measure it on positive words, given as to `learn`."""
        return Likelihood(**self._measure(data, labels, reading))


class Detector(_Counted, kind="detector"):
    """Tells normal traces from anomalous ones, from `learn(kind="detector")`. A normal trace is `in` it.

    >>> from dfalearn import learn
    >>> detector = learn([("open", "read", "close"), ("open", "write", "close")] * 100, kind="detector")
    >>> detector.explain(("read", "open", "close")).story
    'event 1 is "read", where "open" was expected; 1 edit: swap events 1 and 2'
    """

    THRESHOLD = _native.DETECTOR_THRESHOLD

    @cached_property
    def durations(self) -> tuple[StepDuration, ...]:
        """The usual duration of each step, if the log had times. `pandas.DataFrame` takes it as it is."""
        rows = json.loads(_native.list_durations(self._core))
        return tuple(StepDuration(kind, **step | {"event": self.alphabet[step["event"]]}) for kind, step in rows)

    def scores(self, words: Iterable[Word]) -> list[float]:
        """The anomaly score of each trace, from 0 up. Above `THRESHOLD`, which is 1, it is anomalous."""
        return self._compute_scores(words)

    def predict(self, words: Iterable[Word]) -> list[bool]:
        """Whether each trace is normal."""
        return [score <= self.THRESHOLD for score in self._compute_scores(words)]

    def __contains__(self, word: Word) -> bool:
        return self.predict([word])[0]

    def explain(self, word: Word) -> Diagnosis:
        """Where a trace deviates, what was expected, and a few edits that repair it."""
        return self.classify([word], explain=True)[0]

    def classify(
        self, source: Any, *, explain: bool = False, top: int | None = None, **reading: Unpack[Reading]
    ) -> list[Diagnosis]:
        """Classify each word or case of a list, a file or a frame. With `top`, explain only the highest scores, in order."""
        tokens = self._form.tokens_by_name()

        def restore_tokens(item: dict[str, Any]) -> dict[str, Any]:
            item["event"] = tokens.get(item["event"], item["event"])
            if isinstance(item.get("expected"), list):
                item["expected"] = [tokens.get(name, name) for name in item["expected"]]
            if "given" in item:
                item["given"] = {tokens.get(name, name): count for name, count in item["given"].items()}
            return item

        diagnoses, keys = [], ("deviations", "miscounts", "durations", "edits")
        for row in self._classify_rows(source, explain or top is not None, top, reading):
            row.pop("line", None)
            row |= {key: list(map(restore_tokens, row[key])) for key in keys if row.get(key)}
            diagnoses.append(Diagnosis(normal=row.pop("label"), **row))
        return diagnoses

    def score(self, data: Any, labels: Any = None, **reading: Unpack[Reading]) -> Alarms:
        """Measure it on traces given as to `learn`: positive ones are normal, and negative ones anomalous."""
        return Alarms(**self._measure(data, labels, reading))
