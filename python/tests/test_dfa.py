import copy
import operator
import pickle
import re
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import pytest

import dfalearn
from dfalearn import Dfa, InputError, generate

WORDS = ["".join(letters) for length in range(7) for letters in product("abc", repeat=length)]


def enumerate_language(dfa):
    """Return the accepted `WORDS`, by running the transition table in Python."""

    def accepts(word):
        state = 0
        for symbol in word:
            state = dfa.transitions[state][dfa.alphabet.index(symbol)]
        return state in dfa.accepting

    return {word for word in WORDS if set(word) <= set(dfa.alphabet) and accepts(word)}


@pytest.mark.parametrize("seed", range(5))
def test_operators_agree_with_sets(seed):
    first, second = generate.random(4, "ab", seed=seed), generate.random(3, "abc", seed=seed + 9)
    first_words, second_words = enumerate_language(first), enumerate_language(second)
    for operation in (operator.and_, operator.or_, operator.sub, operator.xor):
        assert enumerate_language(operation(first, second)) == operation(first_words, second_words)
    assert enumerate_language(~second) == set(WORDS) - second_words
    assert first.predict(WORDS) == [word in first_words for word in WORDS] == [list(word) in first for word in WORDS]
    assert (
        first.differences(second, 3)
        == [(word, word in first_words) for word in WORDS if word in first_words ^ second_words][:3]
    )
    assert set(filter(re.compile(first.to_regex()).fullmatch, WORDS)) == first_words


def test_equality_is_by_language():
    narrow, wide = Dfa.from_regex("a*"), Dfa.from_regex("(a|aa)*", "ba")
    assert len({narrow, wide, copy.deepcopy(wide), narrow.over("abc")}) == 1
    assert narrow.difference(wide) is None
    assert "a a" not in narrow
    assert narrow != ~wide and narrow != "a*"
    with pytest.raises(TypeError):
        narrow & "a*"


@pytest.mark.parametrize("format", ["json", "dot", "jff", "att"])
def test_formats(format):
    dfa = generate.random(6, "abc")
    dfa.save(Path(f"model.{format}"))
    dfa.save("model.txt", format)
    assert Path("model.txt").read_text() == dfa.to_text(format)
    assert dfalearn.load(f"model.{format}") == Dfa.from_text(dfa.to_text(format)) == dfa


def test_the_picture_for_notebooks():
    assert ElementTree.fromstring(generate.tomita(3)._repr_svg_()).tag.endswith("svg")
    assert generate.counter(1000)._repr_svg_() is None


@pytest.mark.parametrize(
    "call",
    [
        lambda: Dfa("ab", [[0, 1]], []),
        lambda: Dfa("ab", [[0]], []),
        lambda: Dfa("aa", [[0, 0]], []),
        lambda: Dfa("a", [], []),
        lambda: Dfa.from_regex("("),
        lambda: Dfa.from_text("digraph {"),
        lambda: generate.tomita(1).predict("0101"),
        lambda: generate.tomita(1).accepts(None),
        lambda: generate.tomita(1).save("model.png"),
        lambda: generate.tomita(8),
        lambda: generate.counter(0),
        lambda: generate.random(10**12),
        lambda: dfalearn.sample(generate.tomita(1), "uniform", 10**12),
        lambda: dfalearn.obdd(b"p cnf"),
    ],
)
def test_bad_input(call):
    with pytest.raises(InputError):
        call()


def test_generators():
    assert generate.divisible(5).predict([f"{n:b}" for n in range(99)]) == [n % 5 == 0 for n in range(99)]
    assert generate.lock(["up", "down"], ["down", "up"]).smallest_word() == ("up", "down")
    assert generate.words_of_length(2, "ab") == Dfa.from_regex("[ab]{2}")
    assert generate.redirect_figure() != generate.simple_pac_figure()
    problem = generate.stamina(10, 100, "abc", test_words=20, seed=2)
    assert problem == generate.stamina(10, 100, "abc", test_words=20, seed=2)
    assert problem.target.score(problem.train + problem.test).accuracy == 1


@pytest.mark.parametrize("distribution", ["uniform", "length", "walk", "simple", "teaching"])
def test_samplers(distribution):
    drawn = dfalearn.sample(generate.counter(3), distribution, 40, seed=1)
    assert len(drawn) == 40
    assert all(label == (word.count("1") % 3 == 0) for word, label in drawn)


def test_missing_words_complete_a_sample():
    target, words = generate.divisible(5), [("101", True), ("1", False)]
    assert dfalearn.learn(words + dfalearn.missing_words(target, words), algorithm="rpni") == target


def test_pac():
    outcome = dfalearn.pac(generate.tomita(1), trials=10, size=200, plot="curves.csv")
    assert (outcome["measured"]["trials"], outcome["measured"]["size"]) == (10, 200)
    assert "teaching" in Path("curves.csv").read_text()


def test_obdd(root):
    clause = dfalearn.obdd(b"p cnf 70 1\n1 -2 0\n", order="reverse")
    assert (clause.model_count, clause.node_count) == (3 * 2**68, 4)
    assert "0" * 68 + "10" not in clause.dfa
    adder = dfalearn.obdd(root / "examples/adder.aag", 1)
    adder.save("sum.blif")
    assert all(name in Path("sum.blif").read_text() for name in adder.variables)


def test_all_outputs_of_a_circuit(root):
    adder = dfalearn.obdd(root / "examples/adder.aag", all_outputs=True, order="a1,a0,b1,b0", backend="bdd")
    assert [bit.report.details["backend"] for bit in adder] == ["bdd"] * 3
    assert adder.report.counterexamples == sum(bit.report.counterexamples for bit in adder)
    copy = pickle.loads(pickle.dumps(adder))
    for row in range(16):
        assert sum((f"{row:04b}" in bit.dfa) << index for index, bit in enumerate(copy)) == row // 4 + row % 4
    adder.save("before.blif")
    copy.save("after.blif")
    assert Path("before.blif").read_text() == Path("after.blif").read_text()
    with pytest.raises(ValueError, match="not both"):
        dfalearn.obdd(root / "examples/adder.aag", 1, all_outputs=True)


def test_an_obdd_is_pickled(root):
    carry = dfalearn.obdd(root / "examples/adder.aag", "carry", order="reverse")
    for obdd in [carry, dfalearn.obdd(b"p cnf 0 0\n"), dfalearn.obdd(b"p cnf 2 2\n1 0\n-1 0\n")]:
        copy = pickle.loads(pickle.dumps(obdd))
        assert (repr(copy), copy.report, copy.model_count) == (repr(obdd), obdd.report, obdd.model_count)
        assert (copy.variables, copy.state_count, copy.dfa) == (obdd.variables, obdd.state_count, obdd.dfa)
        obdd.save("before.blif")
        copy.save("after.blif")
        assert Path("before.blif").read_text() == Path("after.blif").read_text()


def test_many_numbers_as_tokens():
    numbers = [*range(-3, 3000), 10**6, 10**30]
    odd = dfalearn.Dfa(numbers, [[number % 2 for number in numbers]] * 2, accepting=[1])
    words = [[int(str(number)) for number in numbers[start : start + 3]] for start in range(len(numbers))]
    assert odd.predict(words) == [word[-1] % 2 == 1 for word in words]
