import json
import pickle
import random
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import dfalearn
from dfalearn import Dfa, InputError, learn

WORDS = ["".join(letters) for length in range(6) for letters in product("01", repeat=length)]
LABELS = [word.count("1") % 3 == 0 for word in WORDS]
PAIRS = list(zip(WORDS, LABELS, strict=True))
TARGET = Dfa("01", [[0, 1], [1, 2], [2, 0]], [0])
BITS = [[int(bit) for bit in word] for word in WORDS]

INPUTS = {
    "pairs": lambda: learn(PAIRS),
    "lists as pairs": lambda: learn([[word, label] for word, label in zip(BITS, LABELS, strict=True)]),
    "iterator": lambda: learn(iter(PAIRS)),
    "dictionary": lambda: learn(dict(PAIRS)),
    "sides": lambda: learn(positive={w for w, y in PAIRS if y}, negative=(w for w, y in PAIRS if not y)),
    "numpy": lambda: learn(np.array(WORDS), np.array(LABELS)),
    "numpy floats": lambda: learn(WORDS, np.array(LABELS, dtype=np.float32)),
    "numpy scalars": lambda: learn(zip(np.array(WORDS), np.array(LABELS), strict=True)),
    "numpy words": lambda: learn([np.array(word, dtype=int) for word in BITS], list(np.array(LABELS, dtype=np.int8))),
    "text labels": lambda: learn(WORDS, ["Yes" if label else "no" for label in LABELS]),
    "own labels": lambda: learn(WORDS, [-1 if label else 1 for label in LABELS], positive_label=-1),
    "split": lambda: learn([",".join(word) for word in WORDS], LABELS, split="comma"),
    "series": lambda: learn(pd.Series(WORDS), pl.Series(LABELS)),
}


@pytest.mark.parametrize("name", INPUTS)
def test_every_kind_of_input_gives_the_target(name):
    assert INPUTS[name]() == TARGET


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_of_words(frame):
    assert learn(frame({"id": range(len(WORDS)), "Label": LABELS, "Word": WORDS})) == TARGET
    assert learn(frame({"u": WORDS, "v": LABELS})) == TARGET
    assert learn(frame({"u": LABELS, "v": WORDS, "w": WORDS}), word_column="v", label_column="u") == TARGET
    assert learn(frame({"word": BITS, "label": LABELS})).alphabet == (0, 1)
    assert learn(frame({"tokens": [" ".join(word) for word in WORDS], "label": LABELS})) == TARGET
    # As read_csv leaves a column of binary words, without their leading zeros.
    with pytest.raises(InputError, match="found 101.*dtype=str"):
        learn(frame({"word": [101, 1], "label": [1, 0]}))
    with pytest.raises(InputError, match="row 2: the label is empty"):
        learn(frame({"word": ["a", "b"], "label": [1, None]}))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_with_unusual_names(frame):
    assert learn(frame({"ok": LABELS, "email": WORDS})) == TARGET
    tokens = learn(frame({"id": range(len(WORDS)), "steps": BITS, "label": LABELS}))
    assert tokens.alphabet == (0, 1)
    for dfa, words in [(TARGET, WORDS), (tokens, BITS)]:
        for source in [words, frame({"name": words}), frame({"ok": LABELS, "name": words})]:
            assert [verdict.accepted for verdict in dfa.classify(source)] == dfa.predict(words)
    with pytest.raises(InputError, match="word_column"):
        TARGET.classify(frame({"id": [7, 9], "name": ["10", "1"]}))
    with pytest.raises(InputError, match="either column"):
        learn(frame({"ok": ["1", "0"], "bits": ["0", "1"]}))
    with pytest.raises(InputError, match="a word is a string"):
        TARGET.classify(frame({"word": [101]}))


def test_open_files_and_two_lists():
    dfalearn.save_words("words.csv.gz", PAIRS)
    with open("words.csv.gz", "rb") as file:
        assert learn(file) == TARGET
    assert dfalearn.Dfa.from_regex("a+").score(positive=["a"], negative=["aa"]).accuracy == 0.5
    with pytest.raises(InputError, match="pathlib.Path"):
        learn(positive=Path("words.csv.gz"), negative=["a"])


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_a_frame_of_events_is_read_as_its_file(read, root):
    path = root / "examples/orders.csv"
    dfa = learn(read(path), algorithm="rpni")
    assert dfa == learn(path, algorithm="rpni")
    assert dfa.classify(read(path)) == dfa.classify(path)
    assert all(verdict.case and verdict.accepted == (verdict.word in dfa) for verdict in dfa.classify(path))


@pytest.mark.parametrize("name", ["words.train", "words.csv", "words.tsv.gz", "words.jsonl", "words.stamina"])
def test_files_of_words(name):
    dfalearn.save_words(name, PAIRS)
    assert dfalearn.read_words(name) == sorted(PAIRS)
    assert learn(name) == learn(Path(name)) == TARGET


def test_lists_in_files():
    for name, side in [("yes.txt", True), ("no.txt", False)]:
        Path(name).write_text("".join(f"{word}\n" for word, label in PAIRS if label == side))
    assert learn(positive=Path("yes.txt"), negative=Path("no.txt")) == TARGET


@pytest.mark.parametrize("algorithm", ["auto", "rpni", "edsm", "beam", "exact", "redirect"])
def test_the_command_learns_the_same(algorithm):
    words = dfalearn.generate.abbadingo(5, 100, seed=3).train
    dfalearn.save_words("words.train", words)
    arguments = ["learn", "words.train", "--algorithm", algorithm, "--json", "-o", "model.json"]
    printed = json.loads(subprocess.check_output([sys.executable, "-m", "dfalearn", *arguments], timeout=120))
    dfa = learn(words, algorithm=algorithm)
    assert dfa == dfalearn.load("model.json")
    assert (dfa.report.guarantee, dfa.report.verdict) == (printed["guarantee"], printed["verdict"])


@pytest.mark.parametrize(
    "encode",
    [
        str,
        tuple,
        list,
        str.encode,
        lambda word: word.replace("1", " ").replace("0", "é"),
        lambda word: [int(bit) for bit in word],
        lambda word: tuple(("send file", int(bit)) for bit in word),
    ],
)
def test_words_are_returned_in_the_form_given(encode):
    dfa = pickle.loads(pickle.dumps(learn([encode(word) for word in WORDS], LABELS)))
    assert dfa.predict([encode(word) for word in WORDS]) == LABELS
    assert (~dfa).smallest_word() == encode("1")
    assert dfa.score([(encode("11"), True)]).mistakes == [(encode("11"), True)]
    assert dfalearn.sample(dfa, "uniform", 1, length=1, only=False) == [(encode("1"), False)]


def test_many_tokens_stay_distinct():
    words = [(number,) for number in range(1000)] + [[f"name {number}"] for number in range(1000)]
    labels = [index % 3 == 0 for index in range(2000)]
    assert learn(words, labels, algorithm="rpni").predict(words) == labels


def test_noise_lists_mislabelled_words():
    words = [tuple(word) for word in product([0, 1], repeat=8)]
    labels = [sum(word) % 2 == 0 for word in words]
    labels[5] = not labels[5]
    report = learn(words, labels, noise=True, effort=0.05).report
    assert (report.guarantee, report.details["mislabelled"]) == ("approximate", [{"word": words[5], "label": False}])


def test_the_report_has_a_rate_for_each_class():
    words = ["".join(word) for word in product("ab", repeat=8)]
    assert not learn(words, [word.endswith("ab") for word in words]).report.trusted, "sorted rows drift"
    random.Random(1).shuffle(words)
    report = learn(words, [word.endswith("ab") for word in words], validate=True).report
    assert report.trusted and [(name, rate.cases) for name, rate in report.expected.items()] == [
        ("positive", 64),
        ("negative", 192),
    ]
    assert all(0.9 <= rate.at_least < rate.rate <= 1 for rate in report.expected.values())
    assert report.details["validation"]["expected"]["positive"]["rate"] == 1


def test_a_score_counts_conflicting_rows_and_locates_each_mistake():
    model = learn(positive=["ab"], negative=["a", "b", "", "abb", "aa", "abab", "aab", "bab", "aba"], algorithm="rpni")
    score = model.score([("ab", True), ("ab", False), ("ab", True), ("ax", True)])
    assert (score.words, score.accuracy, score.mistakes) == (4, 0.5, [("ab", False), ("ax", True)])
    assert [(found["line"], found["hopeless_at"]) for found in score.mistake_details] == [(2, None), (4, 2)]


def test_noise_resolves_conflicts_by_majority():
    assert (
        learn([("a", True), ("a", True), ("a", False), ("b", False)], noise=True).report.notes[0].startswith("Settled")
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: learn(), "no labelled word"),
        (lambda: learn(["a1", "b0"]), "pairs"),
        (lambda: learn(positive="ab"), "must be a list"),
        (lambda: learn(["a"], [1, 0]), "1 words but 2 labels"),
        (lambda: learn(["a", "b"], [1, 2]), 'row 2: unknown label "2".* positive_label'),
        (lambda: learn(["a", "b"], ["x", float("nan")], positive_label="x"), "label is empty"),
        (lambda: learn(positive=["a --b"], negative=["a --b"]), '"a --b" is positive.*\n.*conflicts="majority"'),
        (lambda: learn(positive=[("open", "close"), "open"]), "mixes strings"),
        (lambda: learn(positive=[{"a", "b"}]), "sequence of tokens"),
        (lambda: learn(positive=[[["a"]]]), "hashable"),
        (lambda: learn(positive=[["a", None]]), "missing"),
        (lambda: learn(positive=["abc"], alphabet="ab"), "not in the alphabet"),
        (lambda: learn(PAIRS, algorithm="best"), "choose from auto"),
        (lambda: learn(PAIRS, seed=-1), "seed"),
        (lambda: learn(PAIRS, time_limit=float("nan")), "time_limit"),
        (lambda: learn(PAIRS, threads=10**6), "threads"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_errors_are_typed():
    Path("bad.csv").write_text("word,label\na,1\nb,maybe\n")
    with pytest.raises(InputError) as caught:
        learn("bad.csv")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line) == ("bad.csv", 3)
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        learn("absent.csv")
    with pytest.raises(TypeError, match="algoritm"):
        learn(PAIRS, algoritm="rpni")
