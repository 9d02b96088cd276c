"""Targets and problems to experiment with.

>>> tomita(4).accepts("1001"), divisible(7).state_count, random(20, "abc", seed=1).state_count
(True, 7, 20)
>>> problem = abbadingo(states=8, words=200, test_words=50)
>>> len(problem.train), problem.target.score(problem.test).accuracy
(200, 1.0)
"""

from typing import Any, Literal, NamedTuple, Unpack, overload

from . import _native
from ._dfa import Dfa
from ._errors import reject_options
from ._job import Running, start_job
from ._machine import Mealy, Moore
from ._model import Model
from ._words import Alphabet, Form, Word

__all__ = [
    "Problem",
    "abbadingo",
    "counter",
    "divisible",
    "lock",
    "random",
    "redirect_figure",
    "simple_pac_figure",
    "stamina",
    "tests",
    "tomita",
    "traces",
    "words_of_length",
]


class Problem(NamedTuple):
    """A target, and `(word, label)` pairs to learn from and to test on."""

    target: Dfa
    train: list[tuple[Any, bool]]
    test: list[tuple[Any, bool]]


def _generate_named(name: str, size: int = 0, alphabet: Alphabet = "01", combination: Word = "") -> Dfa:
    form, names = Form.of_alphabet(alphabet)
    return Dfa._from_native(_native.generate_named(name, size, names, combination, form), form)


@overload
def random(states: int, alphabet: Alphabet = "01", *, kind: Literal["dfa"] = "dfa", seed: int = 0) -> Dfa: ...
@overload
def random(
    states: int, alphabet: Alphabet = "01", *, kind: Literal["mealy"], outputs: Alphabet = "01", seed: int = 0
) -> Mealy: ...
@overload
def random(
    states: int, alphabet: Alphabet = "01", *, kind: Literal["moore"], outputs: Alphabet = "01", seed: int = 0
) -> Moore: ...
def random(
    states: int, alphabet: Alphabet = "01", *, kind: str = "dfa", outputs: Alphabet | None = None, seed: int = 0
) -> Model:
    """A random minimal "dfa" of exactly this size, or a "mealy" or "moore" machine with these outputs."""
    form, names = Form.of_alphabet(alphabet)
    if kind.lower() == "dfa":
        reject_options("a DFA", outputs=outputs)
    form.outputs, output_names = Form.of_alphabet("01" if outputs is None else outputs)
    return Model._from_native(_native.generate_random(kind, states, names, list(output_names), seed), form)


def traces(
    machine: Model, words: int, *, min_length: int = 10, max_length: int = 30, seed: int = 0
) -> list[tuple[Any, Any]]:
    """The `(inputs, outputs)` of a Mealy or Moore machine on uniform words, in dictionary order."""
    sample = _native.generate_traces(machine._core, words, min_length, max_length, seed)
    return sample.pairs(machine._form, machine._form.outputs)


def tests(machine: Model, extra_states: int = 0, **running: Unpack[Running]) -> list[tuple[Any, Any]]:
    """The `(inputs, outputs)` of a conformance suite for a Mealy or Moore machine, by the Wp method.

    extra_states: Detect every fault of a system with up to this many more states than the machine.
    """
    with start_job(running) as job:
        return _native.generate_tests(machine._core, extra_states, job).pairs(machine._form, machine._form.outputs)


# Keeps pytest from collecting the function in a module that imports it.
tests.__test__ = False  # type: ignore[attr-defined]


def tomita(number: int) -> Dfa:
    """One of Tomita's languages, from 1 to 7."""
    return _generate_named("tomita", number)


def counter(modulus: int) -> Dfa:
    """The binary words whose number of 1s is a multiple of `modulus`."""
    return _generate_named("counter", modulus)


def divisible(divisor: int) -> Dfa:
    """The binary numbers that are multiples of `divisor`."""
    return _generate_named("divisible", divisor)


def lock(combination: Word, alphabet: Alphabet = "01") -> Dfa:
    """A combination lock that a wrong symbol resets."""
    return _generate_named("lock", 0, alphabet, combination)


def words_of_length(length: int, alphabet: Alphabet = "01") -> Dfa:
    """All words of one length."""
    return _generate_named("length", length, alphabet)


def redirect_figure() -> Dfa:
    """Figure 1 of the paper on smallest counterexamples."""
    return _generate_named("redirect-figure")


def simple_pac_figure() -> Dfa:
    """Figure 1 of the paper on simple examples."""
    return _generate_named("simple-pac-figure")


def abbadingo(
    states: int,
    words: int,
    *,
    test_words: int | None = None,
    max_length: int | None = None,
    exact_size: bool = False,
    noise: float = 0.0,
    seed: int = 0,
    **running: Unpack[Running],
) -> Problem:
    """A problem by the recipe of the Abbadingo One competition.

    exact_size: Draw until the target has exactly `states` states.
    noise: The probability that a training label is flipped.
    """
    with start_job(running) as job:
        size = (states, words, test_words, seed)
        target, train, test = _native.generate_abbadingo(size, max_length, exact_size, noise, Form(), job)
    return Problem(Dfa._from_native(target), train, test)


def stamina(
    states: int,
    words: int,
    alphabet: Alphabet = "01",
    *,
    test_words: int | None = None,
    seed: int = 0,
    **running: Unpack[Running],
) -> Problem:
    """A problem by the recipe of the STAMINA competition: a sparse target, and words from random walks."""
    form, names = Form.of_alphabet(alphabet)
    with start_job(running) as job:
        target, train, test = _native.generate_stamina((states, words, test_words, seed), names, form, job)
    return Problem(Dfa._from_native(target, form), train, test)
