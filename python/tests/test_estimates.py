"""Stochastic models and detectors."""

import math
import pickle

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

import dfalearn
from dfalearn.sklearn import TraceDetector

NORMAL = [(1, 2, 4)] * 300 + [(1, 3, 4)] * 100


def test_a_stochastic_model_keeps_the_tokens_that_it_was_given():
    model = dfalearn.learn(NORMAL, kind="stochastic")
    assert model.next_chances([1]) == pytest.approx({1: 0, 2: 0.75, 3: 0.25, 4: 0, None: 0}, abs=0.01)
    assert model.bits((1, 3, 4)) == pytest.approx(2, abs=0.02)
    assert math.isfinite(model.bits((9, 9)))
    assert 700 < model.sample(1000).count((1, 2, 4)) < 800
    assert model.score(NORMAL).bits == pytest.approx(sum(model.predict(NORMAL)))
    assert [(odd.word, odd.copies) for odd in model.classify(NORMAL, top=1)] == [((1, 3, 4), 100)]
    assert (sum(model.endings), sum(map(sum, model.counts)), (1, 2, 4) in model.to_dfa()) == (400, 1200, True)


def test_a_detector_explains_in_those_tokens():
    detector = dfalearn.learn(NORMAL, kind="detector", false_alarms=0.01)
    assert detector.predict([(1, 3, 4), (1, 4, 3)]) == [True, False]
    odd = detector.explain((1, 4, 3))
    assert (odd.normal, odd.deviations[0]["expected"]) == (False, [2, 3])
    assert odd.edits == [{"edit": "swap", "at": 2, "event": 4}]
    assert detector.report.details["false_alarms"]["shown"] <= 0.01
    assert detector.score([(1, 2, 4), (1, 2), (1, 3, 4)], [True, False, False]).recall == 0.5


def test_a_detector_takes_durations_from_a_frame():
    def create_log(case_count, last_delay):
        steps = [("start", 0), ("query", 1), ("end", 1 + last_delay)]
        start_time = pd.Timestamp("2024-01-01")
        rows = [(case, name, start_time + pd.Timedelta(seconds=s)) for case in range(case_count) for name, s in steps]
        return pd.DataFrame(rows, columns=["case", "activity", "timestamp"])

    detector = dfalearn.learn(create_log(100, 2), kind="detector")
    assert pd.DataFrame(detector.durations).groupby("event")["median"].max().to_dict() == {"query": 1, "end": 2}
    assert detector.report.details["sensitivity"]["by_fault"]["slowdown"] == 1
    assert detector.classify(create_log(1, 2))[0].normal
    (slow,) = pickle.loads(pickle.dumps(detector)).classify(create_log(1, 60), explain=True)
    assert (slow.normal, slow.durations[0]["event"], slow.durations[0]["seconds"]) == (False, "end", 60)


@pytest.mark.parametrize("kind", ["stochastic", "detector"])
def test_words_need_no_labels_and_models_are_stored_whole(kind):
    words = ["ab"] * 30 + ["ac"] * 10
    model = dfalearn.learn(words, kind=kind)
    labelled = [(word, True) for word in words] + [("ba", False)]
    for same in (labelled, pd.DataFrame({"word": words})):
        assert dfalearn.learn(same, kind=kind) == model
    assert dfalearn.learn(words[1:], kind=kind) != model
    model.save("model.json")
    assert dfalearn.load("model.json") == pickle.loads(pickle.dumps(model)) == model


def test_the_outlier_detector_ranks_anomalies_lowest():
    model, traces = TraceDetector().fit(NORMAL), [(1, 2, 4), (1, 3, 4), (2, 1, 4), (1, 2)]
    assert model.predict(traces).tolist() == [1, 1, -1, -1]
    assert roc_auc_score([1, 1, 0, 0], model.decision_function(traces)) == 1


def test_scikit_learn_accepts_the_outlier_detector():
    reason = "it wants outliers among points that are all alike as traces"
    check_estimator(
        TraceDetector(),
        expected_failed_checks={"check_outliers_train": reason, "check_outliers_fit_predict": reason},
        on_skip=None,
    )
