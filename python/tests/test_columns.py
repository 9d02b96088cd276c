"""The format of a column of a frame."""

import re

import pandas as pd
import polars as pl
import pytest

from dfalearn import Profile, Violation, learn, profile


def test_one_column_of_a_frame_gives_its_format(root):
    frame = pd.read_csv(root / "examples/parts.csv")
    model = learn(frame, word_column="part", label_column="none")
    assert model.to_regex() == model.report.details["expression"] == "(?:BOLT|NUT|PIN)-[0-9]{4}(?:/[A-Z])?"
    assert learn(positive=frame["part"]) == model
    assert "PIN-0000/Q" in model
    assert "PIN-000" not in model


def test_dirty_values_are_named(root):
    dates = pd.read_csv(root / "examples/parts.csv")["received"]
    assert learn(positive=dates).report.details["strays"] == ["unknown", "2021-3-04"]
    assert "unknown" not in learn(positive=dates, noise=True)


def test_frames_and_files_have_the_same_profile(root, tmp_path):
    path = root / "examples/parts.csv"
    learned = profile(path)
    assert learned == profile(pd.read_csv(path)) == profile(pl.read_csv(path))
    assert learned.columns["part"].expression == "(?:BOLT|NUT|PIN)-[0-9]{4}(?:/[A-Z])?"
    learned.save(tmp_path / "profile.json")
    assert Profile.load(tmp_path / "profile.json") == learned
    assert sorted(violation.value for violation in learned.validate(path)) == ["2021-3-04", "unknown"]


def test_a_null_does_not_change_the_format_of_integers():
    learned = profile(pd.DataFrame({"id": range(1000, 9000, 97), "kind": "a"}))
    violations = learned.validate(pd.DataFrame({"id": [1234, None], "kind": "a"}))
    assert violations == [Violation(row=2, line=3, column="id", value="", kind="missing")]


def test_a_callback_answers_the_questions():
    codes, expected = ["AB-104", "XK-237", "QD-910", "MM-446", "TZ-773"], "[A-Z]{2}-[0-9]{3,4}"
    assert isinstance(learn(positive=codes).report.details["deciding_word"], str)
    assert learn(positive=codes, interactive=lambda text: bool(re.fullmatch(expected, text))).to_regex() == expected
    assert learn(positive=codes, interactive=lambda _: None) == learn(positive=codes)
    with pytest.raises(ZeroDivisionError):
        learn(positive=codes, interactive=lambda _: 1 / 0)


def test_a_sorted_column_of_a_frame_is_not_trusted():
    frame = pd.DataFrame({"day": pd.date_range("2030-01-01", periods=500).strftime("%Y-%m-%d")})
    for rows, expected in [(frame, False), (frame.sample(frac=1, random_state=0), True)]:
        assert learn(positive=rows["day"]).report.trusted == profile(rows).columns["day"].trusted == expected
