import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

from dfalearn.sklearn import DfaClassifier

NUMBERS = np.random.default_rng(1).permutation(400)
WORDS = [f"{number:b}" for number in NUMBERS]
LABELS = NUMBERS % 3 == 0


@pytest.mark.parametrize(
    "words",
    [WORDS, np.array(WORDS), pd.Series(WORDS), pd.DataFrame({"word": WORDS}), [list(map(int, w)) for w in WORDS]],
)
def test_cross_validation(words):
    assert cross_val_score(DfaClassifier("edsm"), words, LABELS, cv=3, error_score="raise").tolist() == [1, 1, 1]


def test_a_pipeline_in_a_grid_search():
    binary = FunctionTransformer(np.vectorize(np.binary_repr))
    grid = {"dfaclassifier__algorithm": ["rpni", "auto"]}
    search = GridSearchCV(make_pipeline(binary, DfaClassifier()), grid, cv=2, error_score="raise").fit(NUMBERS, LABELS)
    assert pickle.loads(pickle.dumps(search)).predict(np.array([3000, 3001])).tolist() == [True, False]


@pytest.mark.parametrize(
    ("classes", "options"), [(("accept", "reject"), {}), ((1, -1), {}), (("a", "b"), {"positive_label": "a"})]
)
def test_the_automaton_accepts_the_positive_class(classes, options):
    labels = np.where(LABELS, *classes)
    model = DfaClassifier(**options).fit(WORDS, labels)
    assert "11" in model.dfa_
    assert model.predict(WORDS).tolist() == labels.tolist()


def test_misuse():
    with pytest.raises(NotFittedError):
        DfaClassifier().predict(WORDS)
    with pytest.raises(ValueError, match="one class"):
        DfaClassifier().fit(WORDS, NUMBERS * 0)


def test_any_number_of_classes():
    names = np.array(["none", "one", "two", "none"])
    model = DfaClassifier("edsm").fit(WORDS, LABELS).fit(WORDS, names[NUMBERS % 4])
    assert model.predict([f"{number:b}" for number in range(1000, 1004)]).tolist() == names.tolist()
    assert (model.predict(["12"]).tolist(), hasattr(model, "dfa_")) == (["none"], False)


@pytest.mark.parametrize("fitted", [WORDS, [[word] for word in WORDS], pd.DataFrame({"w": WORDS})])
def test_a_list_of_rows_is_a_table_of_one_column(fitted):
    model = DfaClassifier("edsm").fit(fitted, LABELS)
    assert model.predict([["11"], ["110"], ["10"]]).tolist() == model.predict(["11", "110", "10"]).tolist()
    assert model.predict([("11",), ("10",)]).tolist() == [True, False]


def test_a_word_of_one_token_stays_one():
    model = DfaClassifier("rpni").fit([["up"], ["up", "down"], ["down"], []], [True, False, False, False])
    assert model.predict([["up"], ["down"]]).tolist() == [True, False]


def test_columns_must_be_those_that_were_fitted():
    table = pd.DataFrame([list(f"{number:04b}") for number in range(16)], columns=list("abcd"))
    model = DfaClassifier().fit(table, table.a == "1")
    assert model.score(table, table.a == "1") == 1
    for other in [table[list("dcba")], table[list("abc")]]:
        with pytest.raises(ValueError, match="feature names"):
            model.predict(other)


@pytest.mark.filterwarnings("ignore")
def test_the_checks_of_scikit_learn():
    results = check_estimator(DfaClassifier("rpni"), on_fail=None)
    assert {row["check_name"]: row["exception"] for row in results if row["status"] == "failed"} == {}
