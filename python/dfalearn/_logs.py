"""The events of a log, and the changes between two logs."""

import json
import os
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Unpack

from . import _native
from ._errors import InputError
from ._job import start_job
from ._model import Model
from ._sample import Reading, to_unlabelled_source
from ._words import Form, Path


class Event(NamedTuple):
    """One event of a log, as a row of the `events` command. `case` and `timestamp` are `None` if it has none."""

    line: int
    case: str | None
    activity: str
    timestamp: str | None


def events(log: Any, model: Model | None = None, **reading: Unpack[Reading]) -> list[Event]:
    """Return the events of `log`, which is a path, an open file or a frame. `pandas.DataFrame` takes the result.

    model: Read the log as this model does, with its templates.
    """
    source, options = to_unlabelled_source(log, reading, "stochastic", Form())
    options["model"] = None if model is None else model._core
    with start_job(reading, Reading) as job:
        rows = _native.read_events(source, options, job)
    return [Event(line, case or None, activity, timestamp or None) for line, case, activity, timestamp in rows]


@dataclass(frozen=True)
class Change:
    """A statistically significant difference between two logs, in one transition of their joint automaton.

    state: The source of the transition, as the drawing numbers it.
    after: The most frequent event into `state`, or `None` for the start of a case.
    event: The event of the transition, or `None` for the end of a case.
    first, second: The fraction of the visits to `state` that take it, or its median duration in seconds, in each log.
    statistic: A chi-squared statistic with one degree of freedom.
    """

    state: int
    after: str | None
    event: str | None
    measure: Literal["frequency", "delay", "span"]
    first: float
    second: float
    statistic: float


@dataclass(frozen=True)
class LogComparison:
    """The result of `diff`. `changes` has the largest of the `change_count` changes, and `cases` each log's size."""

    changes: list[Change]
    change_count: int
    cases: tuple[int, int]
    _text: str = field(repr=False, compare=False)
    _drawing: _native.Drawing = field(repr=False, compare=False)

    def save(self, path: Path) -> None:
        """Draw the changes to an .svg or .html file."""
        self._drawing.save(path)

    def __str__(self) -> str:
        return self._text

    def _repr_svg_(self) -> str:
        return self._drawing.to_svg()


def diff(first: Any, second: Any, *, count: int = 10, **reading: Unpack[Reading]) -> LogComparison:
    """Compare two logs by the frequency and duration of their transitions, and keep the `count` largest changes.

    Both are paths, open files, frames or lists of traces. For two machines, see `Model.witnesses`.
    """
    if isinstance(first, Model) or isinstance(second, Model):
        raise InputError("diff compares two logs: for two models, use witnesses or save_difference")
    logs = {"first": first, "second": second}
    (first_source, options), (second_source, second_options) = (
        to_unlabelled_source(log, reading, "detector", Form()) for log in logs.values()
    )
    if options != second_options:
        raise InputError("first and second must both be paths, open files, frames or lists")
    names = [os.fspath(log) if isinstance(log, str | os.PathLike) else name for name, log in logs.items()]
    with start_job(reading, Reading) as job:
        summary, text, drawing = _native.compare_logs([first_source, second_source], names, count, options, job)
    fields = json.loads(summary)
    changes = [Change(**change) for change in fields["changes"]]
    return LogComparison(changes, fields["change_count"], tuple(fields["cases"]), text, drawing)
