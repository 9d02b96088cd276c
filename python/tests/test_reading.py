import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from dfalearn import InputError, Mealy, Moore, learn, read_words, save_words


@pytest.mark.filterwarnings("ignore")
def test_options_resolve_an_ambiguous_file(tmp_path):
    path = tmp_path / "log.csv"
    rows = "1,Pr\xfcfen,end,31-12-2010:10.06\n1,Pr\xfcfen,start,31-12-2010:10.06\n1,Open,end,30-12-2010:11.02\n"
    path.write_text(f"case,activity,lifecycle,time\n{rows}", encoding="cp1252")
    options = {"classifier": "activity lifecycle"}
    for name, value in {"encoding": "cp1252", "time_format": "%d-%m-%Y:%H.%M", "ties": "reversed"}.items():
        with pytest.raises(InputError, match=f"{name}="):
            read_words(path, **options)
        options[name] = value
    expected = [(("Open+end", "Pr\xfcfen+start", "Pr\xfcfen+end"), True)]
    assert read_words(path, **options) == expected
    with path.open(encoding="cp1252") as decoded:
        assert read_words(decoded, **options | {"encoding": None}) == expected


def test_quotes_and_wide_tables():
    with pytest.raises(InputError, match='with clutter="drop", or read it as data with clutter="keep"'):
        read_words(io.StringIO("a,1\nb ,0\n"))
    assert read_words(io.StringIO("a,1\nb ,0\n"), clutter="drop") == [("a", True), ("b", False)]
    assert read_words(io.StringIO('"a,1\nb",0\n'), quotes="none") == [('"a', True), ('b"', False)]
    assert read_words(io.StringIO("go,stop,1\n"), format="wide") == [(("go", "stop"), True)]


def test_a_frame_may_be_all_positive():
    assert "ab" in learn(pd.DataFrame({"id": [1, 2], "trace": ["ab", "b"]}), label_column="none")


def test_an_empty_list_of_positive_words_is_refused():
    with pytest.raises(InputError, match="positive is empty"):
        learn(positive=[], negative=["a"])


TRACES = [(("coin", "push"), ("ok", "1")), (("push",), ("0",))]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("data", "options"),
    [
        ([(["coin", "push"], ["ok", 1]), (["push"], [0])], {}),
        ([[("coin", "ok"), ("push", 1)], [("push", 0)]], {}),
        ([["coin", "push"], ["push"]], {"labels": [["ok", 1], np.array([0])]}),
        ([("coin push", "ok 1"), ("push", "0")], {"kind": "mealy", "split": "space"}),
        (pd.DataFrame({"inputs": [["coin", "push"], ["push"]], "outputs": [["ok", 1], [0]]}), {}),
        (
            pd.DataFrame({"case": [1, 2, 1], "event": ["coin", "push", "push"], "said": ["ok", 0, 1]}),
            {"output_column": "said"},
        ),
        (pl.DataFrame({"case": [1, 2, 1], "input": ["coin", "push", "push"], "output": ["ok", "0", "1"]}), {}),
    ],
)
def test_every_form_of_a_trace(data, options, tmp_path):
    save_words(tmp_path / "traces.jsonl", data, **options)
    assert read_words(tmp_path / "traces.jsonl") == TRACES


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_printed_lists_in_a_frame_are_refused(frame):
    words = [["coin", "push"], ["push"]]
    printed = frame({"word": list(map(str, words)), "label": [True, False]})
    with pytest.raises(InputError, match="printed list"):
        learn(printed, split="comma")
    assert "['coin'" in learn(printed, split="comma", clutter="keep").alphabet
    assert list(learn(frame({"word": words, "label": [True, False]})).alphabet) == ["coin", "push"]


def test_two_steps_are_distinguished_from_two_inputs():
    assert read_words([[("a", "x"), ("b", "y")]]) == [(("a", "b"), ("x", "y"))]
    assert read_words([(["a", "x"], ["b", "y"])]) == [(["a", "x"], ["b", "y"])]
    with pytest.raises(InputError, match="two steps"):
        read_words([[["a", "x"], ["b", "y"]]])


def test_last_outputs_are_enough_with_every_prefix():
    data = [((0,), "no"), ((0, 1), "yes")]
    assert read_words(data, kind="mealy") == [((0,), ["no"]), ((0, 1), ["no", "yes"])]
    with pytest.raises(InputError, match=r"no output for \(0,\)"):
        read_words(data[1:], kind="mealy")


def test_any_number_of_labels():
    data = [("", 0), ("a", "one"), ("aa", 2.5)]
    assert read_words(data, kind="moore") == read_words(dict(data), kind="moore") == data
    frame = pd.DataFrame({"word": ["a", "b", "c"], "class": [1, 2, 3]})
    assert read_words(frame, kind="moore") == [("a", 1), ("b", 2), ("c", 3)]
    with pytest.raises(InputError, match='kind="moore"'):
        read_words(frame)


@pytest.mark.parametrize(
    ("data", "kind", "message"),
    [
        ([(["a", "b", "c"], ["x"])], None, "row 1: 3 inputs and 1 output"),
        ([[("a", "x")], [("a", "y")]], None, "row 1 and .* row 2"),
        ([[("a", "x")], ["ab"]], None, "row 2: a step is"),
        ([[("a", None)]], None, "missing"),
        ([("a", float("nan"))], "moore", "missing"),
    ],
)
def test_bad_traces(data, kind, message):
    with pytest.raises(InputError, match=message):
        read_words(data, kind=kind)


def test_machines_classify_cases_and_words():
    turnstile = Mealy(["coin", "push"], [[1, 0], [1, 0]], [["thanks", 0], ["thanks", 1]])
    log = pd.DataFrame({"case": ["a", "b", "a"], "input": ["coin", "kick", "push"]})
    assert turnstile.classify(log) == [(("coin", "push"), ["thanks", 1], "a"), (("kick",), [None], "b")]
    remainder = Moore("01", [[0, 1], [2, 0], [1, 2]], outputs=[0, 1, 2])
    assert remainder.classify(["101", "2"]) == [("101", 2, None), ("2", None, None)]


def test_aalpy_moore_traces_start_with_the_initial_output():
    model = learn([["z", ("a", "o"), ("a", "z")], ["z", ("b", "z"), ("a", "o")]], kind="moore")
    assert (model.run(["a", "a"]), model.run(["b", "a"])) == (["z", "o", "z"], ["z", "z", "o"])
    assert learn([[0, ("up", 1)], [0, ("down", 2)]], kind="moore").predict([(), ["up"], ["down"]]) == [0, 1, 2]


@pytest.mark.parametrize("kind", ["detector", "stochastic"])
@pytest.mark.parametrize("lines", [["Order Pay Ship", "Order Cancel"] * 50, ["abc", "ad"] * 50])
def test_strings_split_as_the_lines_of_a_file(kind, lines, tmp_path):
    (tmp_path / "traces.txt").write_text("\n".join(lines))
    expected = learn(tmp_path / "traces.txt", kind=kind)
    assert len(expected.alphabet) == 4
    for model in (
        learn(lines, kind=kind),
        learn(positive=lines, kind=kind),
        learn(pd.DataFrame({"word": lines}), kind=kind),
    ):
        assert (model.alphabet, model.predict(lines)) == (expected.alphabet, expected.predict(lines))


def test_strings_with_an_ambiguous_separator_need_split():
    lines = ["order,Pay,Ship", "order,Cancel"] * 50
    with pytest.raises(InputError, match="split"):
        learn(lines, kind="detector")
    assert len(learn(lines, kind="detector", split="comma").alphabet) == 4
