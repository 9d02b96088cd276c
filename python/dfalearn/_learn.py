"""Learning from labelled words, and files of them."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Unpack, cast, overload

from ._dfa import Dfa
from ._estimates import Detector, Stochastic
from ._job import start_job
from ._machine import Mealy, Moore
from ._model import Model
from ._sample import Reading, SampleOptions, build_sample
from ._stochastic_mealy import StochasticMealy
from ._words import Path, Word


class LearnOptions(Reading, total=False):
    """The keyword arguments of `learn`, which documents them."""

    positive: Any
    negative: Any
    algorithm: str
    effort: float | None
    noise: bool
    validate: bool
    unique: bool
    false_alarms: float | None
    interactive: Callable[[str], bool | None] | None
    seed: int


@overload
def learn(data: Any = None, labels: Any = None, *, kind: Literal["dfa"], **options: Unpack[LearnOptions]) -> Dfa: ...
@overload
def learn(
    data: Any = None, labels: Any = None, *, kind: Literal["mealy"], **options: Unpack[LearnOptions]
) -> Mealy: ...
@overload
def learn(
    data: Any = None, labels: Any = None, *, kind: Literal["moore"], **options: Unpack[LearnOptions]
) -> Moore: ...
@overload
def learn(
    data: Any = None, labels: Any = None, *, kind: Literal["stochastic"], **options: Unpack[LearnOptions]
) -> Stochastic: ...
@overload
def learn(
    data: Any = None, labels: Any = None, *, kind: Literal["stochastic-mealy"], **options: Unpack[LearnOptions]
) -> StochasticMealy: ...
@overload
def learn(
    data: Any = None, labels: Any = None, *, kind: Literal["detector"], **options: Unpack[LearnOptions]
) -> Detector: ...
@overload
def learn(
    data: Iterable[tuple[Word, int]] | Mapping[Any, int] | None = None, **options: Unpack[LearnOptions]
) -> Dfa: ...
@overload
def learn(data: Any, labels: Iterable[int | str], **options: Unpack[LearnOptions]) -> Dfa: ...
@overload
def learn(data: Any, labels: Any = None, *, kind: None = None, **options: Unpack[LearnOptions]) -> Dfa | Mealy: ...
@overload
def learn(data: Any = None, labels: Any = None, *, kind: str | None, **options: Unpack[LearnOptions]) -> Model: ...
def learn(data: Any = None, labels: Any = None, *, kind: str | None = None, **options: Unpack[LearnOptions]) -> Model:
    """Learn a model from labelled words or traces. A word is a string of characters, or a sequence of tokens.

    data: `(word, label)` pairs, a dictionary from word to label, words that go with `labels`, a file or its path,
        or a pandas or Polars frame of words or of events.
    positive, negative: Lists of words, or a `pathlib.Path` to a file with one on each line.
    kind: "dfa" for a `Dfa`. "moore" for a `Moore` machine, from words with any number of labels. "mealy" for a
        `Mealy` machine, from `(inputs, outputs)` pairs or lists of `(input, output)` steps. By default it is "dfa",
        or "mealy" where the data has outputs. "stochastic" for a `Stochastic` model and "detector" for a
        `Detector`, from positive words, which need no labels. "stochastic-mealy" for a `StochasticMealy`, from
        traces whose outputs are random.
    algorithm: "auto", "rpni", "edsm", "beam", "exact" or "redirect".
    effort: How hard to search, as a multiple of the default.
    noise: Allow for wrong labels, and list the suspected ones in the report's details.
    validate: Also estimate accuracy, by learning again without some of the words.
    unique: With "exact", also tell whether another DFA of the same size fits.
    false_alarms: For a detector, the fraction of normal traces that may raise an alarm; by default 0.001.
    interactive: While another simple pattern fits, this is called with a string that tells the two apart. It returns
        whether the string is valid, or `None` to end the questions.
    seed: The seed of random choices; by default 0.
    options: See also `Reading` and `Running`.

    >>> dfa = learn([(("open", "close"), True), (("open",), False), (("close",), False), ((), True)])
    >>> ("open", "close") * 3 in dfa, dfa.report.guarantee in ("consistent", "minimal")
    (True, True)
    """
    with start_job(options, LearnOptions) as job:
        sides = [(options.get("positive"), True), (options.get("negative"), False)]
        sample, form = build_sample(data, labels, cast(SampleOptions, {**options, "kind": kind}), job, sides)
        core, report = sample.learn(kind, options, job)
    return Model._from_native(core, form, report)


def read_words(source: Any, *, kind: str | None = None, **reading: Unpack[Reading]) -> list[tuple[Any, Any]]:
    """The `(word, label)` or `(inputs, outputs)` pairs of a file or a frame, in dictionary order.

    `kind` is as for `learn`. Notes on how `source` was interpreted are issued as warnings.
    """
    with start_job(reading, Reading) as job:
        sample, form = build_sample(source, None, {**reading, **SampleOptions(kind=kind)}, job)
    for note in sample.notes():
        warnings.warn(note, stacklevel=2)
    return sample.pairs(form, form.outputs)


def save_words(
    path: Path, data: Any, labels: Any = None, *, kind: str | None = None, **reading: Unpack[Reading]
) -> None:
    """Write labelled words or traces, given as to `learn`, in dictionary order.

    The format is Abbadingo unless the extension is .csv, .tsv, .jsonl or .stamina. Words with outputs need .jsonl.
    A further .gz compresses the file.
    """
    with start_job(reading, Reading) as job:
        build_sample(data, labels, {**reading, **SampleOptions(kind=kind)}, job)[0].save(path)
