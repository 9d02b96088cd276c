"""Words drawn from a model, and learning from simple examples."""

import json
from typing import Any, Unpack

from . import _native
from ._dfa import Dfa
from ._errors import reject_options
from ._job import Running, start_job
from ._sample import Reading, SampleOptions, build_sample
from ._words import Path


def sample(
    dfa: Dfa,
    distribution: str = "characteristic",
    count: int | None = None,
    *,
    length: int | None = None,
    min_length: int = 0,
    max_length: int | None = None,
    only: bool | None = None,
    form: str | None = None,
    seed: int = 0,
    **running: Unpack[Running],
) -> list[tuple[Any, bool]]:
    """Draw `(word, label)` pairs from a model. They may repeat.

    distribution: "characteristic", "uniform", "length", "walk", "simple" or "teaching".
    length: The length of every word, in place of `min_length` and `max_length`.
    only: The one label to keep.
    form: The form of a characteristic sample; the RPNI of other tools needs "complete".

    >>> from dfalearn import generate, learn
    >>> target = generate.divisible(7)
    >>> learn(sample(target), algorithm="rpni") == target
    True
    """
    if length is not None:
        reject_options("words of a given length", min_length=min_length or None, max_length=max_length)
        min_length = max_length = length
    with start_job(running) as job:
        return _native.draw(dfa._core, dfa._form, (distribution, count, min_length, max_length, only, form, seed), job)


def missing_words(
    dfa: Dfa, data: Any, labels: Any = None, *, form: str | None = None, **reading: Unpack[Reading]
) -> list[tuple[Any, bool]]:
    """The pairs to add to labelled words, given as to `learn`, so that they are characteristic for `dfa`.

    >>> missing_words(Dfa.from_regex("a*"), sample(Dfa.from_regex("a*")))
    []
    """
    with start_job(reading, Reading) as job:
        given, words = build_sample(data, labels, {**reading, **SampleOptions(model=dfa._core)}, job)
        words.names = dfa._form.names | words.names
        return _native.missing_words(dfa._core, given, form, job).pairs(words, words)


def pac(
    target: Dfa,
    distribution: str = "teaching",
    *,
    delta: float | None = None,
    trials: int | None = None,
    size: int | None = None,
    plot: Path | None = None,
    seed: int = 0,
    **running: Unpack[Running],
) -> dict[str, Any]:
    """Measure how often RPNI identifies `target` from simple examples.

    The result has the sample size that theory asks for under "bound", and the trials under "measured", or else
    the reason for none under "not_attempted".

    distribution: "teaching", "simple", "length", "uniform" or "walk".
    delta: The allowed probability of failure.
    size: The draws in a trial, in place of the bound.
    plot: Also draw the rate of several distributions against the sample size, as .svg or .csv.

    >>> pac(Dfa.from_regex("(aa)*"), trials=20)["measured"]["rate"]
    1.0
    """
    with start_job(running) as job:
        return dict(json.loads(_native.pac(target._core, (distribution, delta, trials, size, seed), plot, job)))
