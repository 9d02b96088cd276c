"""An argument that does not apply is an error."""

import io

import pandas as pd
import pytest

from dfalearn import Dfa, InputError, generate, learn, query, sample
from dfalearn.sklearn import DfaClassifier

PAIRS = [("a", True), ("b", False)]
WORDS = pd.DataFrame(PAIRS, columns=["word", "label"])
LOG = pd.DataFrame({"case": [1, 1], "activity": ["a", "b"]})
DFA = Dfa.from_regex("a*")

CALLS = [
    ("format", "csv", lambda **option: learn(PAIRS, **option)),
    ("word_column", "word", lambda **option: learn(PAIRS, **option)),
    ("clutter", "drop", lambda **option: DFA.score(PAIRS, **option)),
    ("time_format", "number", lambda **option: learn(WORDS, **option)),
    ("sheet", 1, lambda **option: learn(LOG, **option)),
    ("quotes", "none", lambda **option: DFA.classify(LOG, **option)),
    ("positive", ["a"], lambda **option: learn(LOG, **option)),
    ("labels", [1], lambda **option: learn(io.StringIO("a,1"), **option)),
    ("encoding", "cp1252", lambda **option: learn(io.StringIO("a,1"), **option)),
    ("split", "comma", lambda **option: learn(positive=[["a,b"]], **option)),
    ("positive_label", "ok", lambda **option: learn(positive=["a"], **option)),
    ("positive_label", "x", lambda **option: learn([("a", "x")], kind="moore", **option)),
    ("positive_label", 1, lambda **option: DfaClassifier(**option).fit(list("abc"), [0, 1, 2])),
    ("conflicts", "drop", lambda **option: DFA.classify(["a"], **option)),
    ("case_column", "case", lambda **option: DFA.classify(["a"], **option)),
    ("name", "mine", lambda **option: query(str.isdigit, "a1", **option)),
    ("name", "mine", lambda **option: query("a*", cache="cache.jsonl", black_box=True, **option)),
    ("hide", "sink", lambda **option: DFA.save("model.json", **option)),
    ("min_support", 2, lambda **option: DFA.to_text("dot", **option)),
    ("max_length", 3, lambda **option: sample(DFA, "uniform", length=2, **option)),
    ("outputs", "xy", lambda **option: generate.random(3, **option)),
]


@pytest.mark.parametrize(("name", "value", "call"), CALLS)
def test_an_inapplicable_argument_is_rejected_by_name(name, value, call):
    call()
    with pytest.raises(InputError, match=f"^{name} does not apply"):
        call(**{name: value})
