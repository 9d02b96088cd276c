"""What each release stored still opens. The fixtures are never regenerated."""

import pickle
from pathlib import Path

import pytest

import dfalearn
from dfalearn import Dfa

FIXTURES = Path(__file__).with_name("fixtures")


def test_pickles_of_the_first_release_open():
    learned, built, diagram = pickle.loads((FIXTURES / "release-0.1.0.pickle").read_bytes())
    assert (learned.state_count, learned.report.guarantee, learned.alphabet) == (3, "consistent", (1, 2))
    assert learned.predict([(1, 2, 1, 2), (1, 1)]) == [True, False]
    assert "consistent" in str(learned.report)
    assert built == Dfa.from_regex("(ab)*") and built.smallest_word() == ""
    assert diagram.report.guarantee == "equivalent"


def test_pickles_of_every_kind_open():
    models = pickle.loads((FIXTURES / "release-0.2.0.pickle").read_bytes())
    dfa, mealy, moore, stochastic, detector, adder = models
    guarantees = [model.report.guarantee for model in models]
    assert guarantees == ["consistent"] * 3 + ["estimated"] * 2 + ["equivalent"]
    assert all(model.report.guarantee in str(model.report) for model in models)
    assert (dfa.alphabet, dfa.predict([(1, 2), (2, 1)]), dfa.endings) == ((1, 2), [True, False], (93, 2, 4))
    assert mealy.run(["push", "coin", "push"]) == ["locked", "thanks", "open"]
    assert mealy.counts == ((324, 301), (295, 288))
    assert moore.predict(["110", "111", "1000"]) == [0, 1, 2]
    assert stochastic.probability((1, 2)) == pytest.approx(0.5802882)
    assert detector.predict([(1, 2), (2, 1)]) == [True, False]
    sums = [left + right for left in range(4) for right in range(4)]
    assert [bit.model_count for bit in adder] == [sum(total >> index & 1 for total in sums) for index in range(3)]


def test_a_model_file_with_counts_opens():
    dfa = dfalearn.load(FIXTURES / "counted-version-1.json")
    assert dfa == Dfa.from_regex("(12)*")
    assert (dfa.counts, dfa.endings) == (((165, 3), (1, 162), (1, 0)), (93, 2, 4))
