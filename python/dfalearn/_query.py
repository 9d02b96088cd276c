"""Learning from a teacher."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeVar, Unpack, overload

from . import _native
from ._dfa import Dfa
from ._errors import reject_options
from ._job import start_job
from ._machine import Mealy, Moore
from ._model import Model, load
from ._sample import build_sample
from ._stochastic_mealy import StochasticMealy
from ._teacher import NativeQuery, QueryOptions, open_teacher
from ._words import Alphabet, Form, Path, as_list

_M = TypeVar("_M", Dfa, Mealy, Moore)


class _Acceptor(Protocol):
    def accepts(self, word: Any, /) -> object: ...


class _CounterexampleSource(Protocol):
    def smallest_counterexample(self, dfa: Dfa, /) -> object: ...


class _System(Protocol):
    def step(self, symbol: Any, /) -> object: ...


_Language = str | re.Pattern[str] | Callable[[Any], object] | _Acceptor | _CounterexampleSource


@overload
def query(
    teacher: Any, alphabet: Alphabet | None = None, *, kind: Literal["dfa"], **options: Unpack[QueryOptions]
) -> Dfa: ...
@overload
def query(
    teacher: Any, alphabet: Alphabet | None = None, *, kind: Literal["mealy"], **options: Unpack[QueryOptions]
) -> Mealy: ...
@overload
def query(
    teacher: Any, alphabet: Alphabet | None = None, *, kind: Literal["moore"], **options: Unpack[QueryOptions]
) -> Moore: ...
@overload
def query(
    teacher: Any = None,
    alphabet: Alphabet | None = None,
    *,
    kind: Literal["stochastic-mealy"],
    program: str | None = None,
    system: Path | None = None,
    **options: Unpack[QueryOptions],
) -> StochasticMealy: ...
@overload
def query(  # type: ignore[overload-overlap]
    teacher: type, alphabet: Sequence[Any] | Mapping[str, Callable[[Any], object]], **options: Unpack[QueryOptions]
) -> Mealy: ...
@overload
def query(teacher: _M, alphabet: Alphabet | None = None, **options: Unpack[QueryOptions]) -> _M: ...
@overload
def query(teacher: _Language, alphabet: Alphabet | None = None, **options: Unpack[QueryOptions]) -> Dfa: ...
@overload
def query(teacher: _System, alphabet: Alphabet | None = None, **options: Unpack[QueryOptions]) -> Mealy: ...
@overload
def query(*, command: str, alphabet: Alphabet | None = None, **options: Unpack[QueryOptions]) -> Dfa: ...
@overload
def query(*, system: Path, **options: Unpack[QueryOptions]) -> Mealy: ...
@overload
def query(*, program: str, **options: Unpack[QueryOptions]) -> Dfa | Mealy | Moore: ...
@overload
def query(
    teacher: Any, alphabet: Alphabet | None = None, *, kind: str | None = None, **options: Unpack[QueryOptions]
) -> Dfa | Mealy | Moore | StochasticMealy: ...
def query(
    teacher: Any = None,
    alphabet: Any = None,
    *,
    kind: str | None = None,
    program: str | None = None,
    command: str | None = None,
    system: Path | None = None,
    **options: Unpack[QueryOptions],
) -> Model:
    """Learn a `Dfa`, or a system's `Mealy` or `Moore` machine, by asking a teacher, whose exceptions pass unchanged.

    teacher: A function from a word to True or False, a model, a `pathlib.Path` to a model, a regular expression,
        or an object with `smallest_counterexample(dfa)`, or with `accepts(word)` and perhaps `counterexample(dfa)`.
        A counterexample is a word on which `dfa` is wrong, or `None`. A system is an object with `reset()` and
        `step(input)`, which returns the output, or an AALpy `SUL`. A class is a system too: see `alphabet`.
    alphabet: A string, for words that are strings, or a list of tokens, for words that are tuples. By default it is
        the teacher's `alphabet`, the tokens of the examples, or printable ASCII. For a class, it lists the calls:
        each a method's name, or a tuple of that and its arguments. It may also map names to functions of the object.
    kind: What a system is learned as: "mealy", or "moore" or "dfa", whose first output is what `reset` returns.
        "stochastic-mealy" is for random outputs, and uses all of `max_steps`. With no `kind`, a system that proves to
        be random gives a `StochasticMealy` too.
    retry_outputs: The outputs by which a system says that an input was lost. That input is then sent again.
    algorithm: "auto", "redirect", "leveled-redirect", "redirect-tree", "lstar", "ttt" or, for a system, "lsharp".
    examples: Known words to start from: accepted ones, `(word, bool)` pairs, a dictionary, a frame or a file.
        A file with no labels lists accepted words.
    length: Learn only the words of this length, by way of a leveled DFA.
    max_length: Find smallest counterexamples by asking about every word up to this length.
    max_states, max_queries: Stop with the last hypothesis rather than pass these.
    max_steps: Stop with the best model so far rather than pass this many resets and steps of a system.
    tests: How many tests a model must pass, where the teacher gives no counterexamples.
    extra_states: Run the complete Wp suite for this many states beyond the model's.
    keywords: Substrings that random tests would not find, or a `pathlib.Path` to a list of them.
    test_words: Words that the model must get right, likewise.
    traces: Recorded runs of a system, as `learn` takes them. They seed the learner, and are verified.
    start_from: The model of an earlier version, or its file, likewise.
    votes: Take the majority of this odd number of answers, for a noisy teacher.
    cache: Keep every answer in this file, and resume from it.
    name: What ties a cache to a function or an object. Change it when the answers change.
    trace: Gets a line for each round of a learner from smallest counterexamples.
    seed: The seed of random choices; by default 0.
    program, command, system, options: See `Asking`.

    >>> dfa = query(lambda word: sum(word) % 3 == 0, alphabet=[1, 2])
    >>> dfa.state_count, dfa.report.guarantee, (~dfa).smallest_word()
    (3, 'tested', (1,))
    """
    native: NativeQuery = {**options, **NativeQuery(kind=kind, program=program, command=command, system=system)}
    native["keywords"] = _to_word_list(options.get("keywords"), "keywords")
    native["test_words"] = _to_word_list(options.get("test_words"), "test_words")
    if options.get("cache") is None:
        reject_options("a query without a cache", name=options.get("name"))
    with start_job(options, QueryOptions) as job, open_teacher(teacher, alphabet, native, job) as form:
        if (traces := options.get("traces")) is not None:
            native["traces"] = build_sample(traces, None, {"kind": "mealy", "conflicts": "majority"}, job)[0]
        if (earlier := options.get("start_from")) is not None:
            native["start_model"] = (earlier if isinstance(earlier, Model) else load(earlier))._core
        core, report = _native.query(form or Form(), native, job)
    return Model._from_native(core, form, report)


def _to_word_list(words: Any, name: str) -> Any:
    """Return a path unchanged, or else each word as its text or as the names of its tokens."""
    if words is None or isinstance(words, os.PathLike):
        return words
    return [[word] if isinstance(word, str) else Form().encode(word) for word in as_list(words, name)]
