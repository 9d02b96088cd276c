"""What models of every kind have in common."""

import os
import warnings
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self, Unpack

from ._errors import InputError
from ._job import start_job
from ._native import Automaton, Sample, save_difference
from ._report import Report
from ._sample import Reading, SampleOptions, build_sample, to_unlabelled_source
from ._words import Form, Path


class Model:
    """A model of any kind. It is immutable, and state 0 is the initial one."""

    kind: ClassVar[str]
    _classes: ClassVar[dict[str, type["Model"]]] = {}
    _core: Automaton
    _form: Form
    _report: Report | None

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:
            cls.kind, Model._classes[kind] = kind, cls

    @classmethod
    def _from_native(cls, core: Automaton, form: Form | None = None, report: str | None = None) -> Self:
        """Wrap `core` in the class of its kind, which must be `cls` or a subclass."""
        kind_class = Model._classes[core.kind()]
        if not issubclass(kind_class, cls) and not issubclass(cls, kind_class):
            raise InputError(f"this is a {kind_class.__name__} model, and a {cls.__name__} is needed")
        model = object.__new__(kind_class if issubclass(kind_class, cls) else cls)
        model._core, model._form = core, form or Form.of_file(core.separator())
        model._report = None if report is None else Report._parse(report, model._form, core.separator())
        return model

    @classmethod
    def from_text(cls, text: str, *, initial: str | int | None = None, zero: str | None = None) -> Self:
        """Read the content of a model file, as `load` reads the file."""
        return cls._read(("text", text.encode()), initial, zero, None)

    @classmethod
    def _read(
        cls, source: Path | tuple[str, bytes], initial: str | int | None, zero: str | None, kind: str | None
    ) -> Self:
        with start_job({}) as job:
            core, notes = Automaton.read(source, None if initial is None else str(initial), zero, kind, job)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return cls._from_native(core)

    @property
    def report(self) -> Report:
        """How it was learned. A model that was loaded, built or combined has none, and raises `AttributeError`."""
        if self._report is None:
            raise AttributeError("this model did not come from a learner, so it has no report")
        return self._report

    @property
    def state_count(self) -> int:
        """The number of states. A DFA's dead state counts."""
        return self._core.state_count()

    @cached_property
    def alphabet(self) -> tuple[Hashable, ...]:
        """The symbols, or inputs, in order."""
        return tuple(self._core.tokens(self._form))

    def _classify(
        self, source: Any, reading: Reading
    ) -> list[tuple[Any, bool, str | None, int | None, list[str | None]]]:
        """Return each word, whether it is accepted, its case, its `hopeless_at`, and the names of its outputs."""
        separator, tokens = self._core.separator(), self._form.tokens_by_name()
        with start_job(reading, Reading) as job:
            found = self._core.classify(*to_unlabelled_source(source, reading, self.kind, self._form), job)
        return [(self._form.decode(row[0], separator, tokens), *row[1:]) for row in found]

    def _read_sample(
        self, data: Any, labels: Any, reading: Reading, sides: Sequence[tuple[Any, bool]] = ()
    ) -> tuple[Sample, Form]:
        """Return the sample on which to score this model, and the form of its words."""
        options: SampleOptions = {**reading, **SampleOptions(kind=self.kind, model=self._core, for_scoring=True)}
        with start_job(reading, Reading) as job:
            return build_sample(data, labels, options, job, sides, self._form.outputs)

    @cached_property
    def counts(self) -> tuple[tuple[int, ...], ...] | None:
        """For each state, how often each symbol was taken, if it was learned from words or `counted`."""
        rows = self._core.counts()
        return None if rows is None else tuple(tuple(row) for row, _ in rows)

    @cached_property
    def endings(self) -> tuple[int, ...] | None:
        """For each state, how many cases ended there, likewise."""
        rows = self._core.counts()
        return None if rows is None else tuple(ended for _, ended in rows)

    def counted(
        self, data: Any = None, labels: Any = None, *, positive: Any = None, **reading: Unpack[Reading]
    ) -> Self:
        """The same model, with the counts of other words, which are given as to `learn`.

        >>> from dfalearn import Dfa
        >>> Dfa.from_regex("a*").counted(positive=["aa", "", "a"]).counts
        ((3,),)
        """
        sample = self._read_sample(data, labels, reading, [(positive, True)])[0]
        return self._from_native(sample.count(self._core), self._form)

    def witnesses(self, other: Self, count: int = 5) -> list[Any]:
        """Up to `count` words on which two models of one kind differ, smallest first, and each for another cause."""
        return self._core.witnesses(other._core, self._form | other._form, count)

    def save_difference(self, other: Self, path: Path, count: int = 5) -> None:
        """Draw two machines as one to an .svg or .html file, with up to `count` of their differences in colour."""
        save_difference(self._core, other._core, count, path)

    def difference(self, other: Self) -> Any:
        """The smallest word on which the two differ, or `None`. It may be the empty word, which is false.

        >>> from dfalearn import Dfa
        >>> Dfa.from_regex("a+").difference(Dfa.from_regex("a|aa"))
        'aaa'
        """
        return next(iter(self.witnesses(other, 1)), None)

    def to_text(self, format: str = "json", *, hide: str | None = None, min_support: float | str | None = None) -> str:
        """What `save` would write: "json", "dot", "learnlib", "svg" or "html", and for a DFA "jff", "att" or "regex"."""
        return self._core.text(format, hide, None if min_support is None else str(min_support))

    def save(
        self, path: Path, format: str | None = None, *, hide: str | None = None, min_support: float | str | None = None
    ) -> None:
        """Write it atomically, in the format that the extension picks, or else as `to_text` names them.

        hide: What a drawing leaves out: the most frequent "loops", the "sink", "both", or the "counts".
        min_support: A drawing leaves out transitions taken less often: a number of cases, or a fraction below 1.
        """
        self._core.save(path, format, hide, None if min_support is None else str(min_support))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model) or other.kind != self.kind:
            return NotImplemented
        return not self._core.witnesses(other._core, Form(tuple), 1)

    def __hash__(self) -> int:
        # Unlike the number of all states, this does not depend on symbols that only lead to a dead one.
        return self._core.live_state_count()

    def __getstate__(self) -> tuple[str, Form, Report | None]:
        return self.to_text(), self._form, self._report

    def __setstate__(self, state: tuple[str, Form, Report | None]) -> None:
        text, self._form, self._report = state
        is_incomplete = self._report is not None and self._report.guarantee == "incomplete"
        self._core = Automaton.restore(text, is_incomplete)

    def __repr__(self) -> str:
        guarantee = "" if self._report is None else f", {self._report.guarantee}"
        return f"<{type(self).__name__}: {self.state_count} states, {len(self.alphabet)} symbols{guarantee}>"

    def _repr_svg_(self) -> str | None:
        """The picture for Jupyter, which falls back on `repr` for a model that is too large to draw."""
        try:
            return self.to_text("svg")
        except InputError:
            return None


def load(path: Path, *, initial: str | int | None = None, zero: str | None = None, kind: str | None = None) -> Any:
    """Read a model file, DOT, JFLAP or AT&T text, and minimise it. Notes on the file are issued as warnings.

    initial: The start state, by its name in the file.
    zero: What a label such as 0 or ε means, if the file is ambiguous: "symbol" or "empty".
    kind: Read it as a "dfa", "mealy" or "moore", if the file is ambiguous. Another kind is converted.
    """
    return Model._read(os.fspath(path), initial, zero, kind)
