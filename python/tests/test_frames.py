"""pandas and Polars frames."""

import datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from dfalearn import learn, read_words
from dfalearn.sklearn import TraceDetector

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

LOG = {"case": [1, 1], "activity": ["B", "A"]}
TIMES = pd.to_datetime(["2024-01-02", "2024-01-01"])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_cells_of_an_event_log_are_not_altered(frame):
    log = frame({"case": ["A", "A", "A ", "A "], "activity": ["Order", "Pay", "Order", "Pay "]})
    assert read_words(log) == [(("Order", "Pay"), True), (("Order", "Pay "), True)]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("cell", [["x"], {"key": 1}, datetime.timedelta(1), b"\xff", object()], ids=type)
def test_an_unused_column_may_have_any_type(frame, cell):
    assert read_words(frame(LOG | {"extra": [cell, cell]})) == [("BA", True)]


@pytest.mark.parametrize("index", ["timestamp", ["case", "timestamp"], ["timestamp", "activity"], TIMES], ids=str)
def test_the_index_is_read_like_a_column(index):
    log = pd.DataFrame(LOG if index is TIMES else LOG | {"timestamp": TIMES}).set_index(index)
    assert read_words(log) == [("AB", True)]
    assert [verdict.word for verdict in learn(log).classify(log)] == ["AB"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_an_estimator_takes_a_column_of_lists(frame):
    detector = TraceDetector().fit(frame({"w": [["a", "b"], ["a"]] * 20}))
    assert detector.predict(frame({"w": [["a"], ["b", "b", "a"]]})).tolist() == [1, -1]


@pytest.mark.parametrize("fitted", [[["ping"]] * 50, ["ping"] * 50, [["ping"], ["ping", "pong"]] * 25], ids=str)
def test_a_prediction_does_not_depend_on_the_batch(fitted):
    detector, rows = TraceDetector().fit(fitted), [["ping"], ["ping", "ping"], [], ["pong"]]
    assert detector.predict(rows).tolist() == [detector.predict([row])[0] for row in rows] == [1, -1, -1, -1]


@pytest.mark.parametrize("suffix", ["€", "😀", "\xa0"])
def test_an_expression_matches_arrow_strings(suffix):
    prices = [f"{number * 7 % 999}.{number % 100:02}{suffix}" for number in range(200)]
    series = pd.Series([*prices, "1.00$"], dtype=pd.ArrowDtype(pa.string()))
    assert series.str.fullmatch(learn(positive=prices).to_regex()).tolist() == [True] * 200 + [False]
