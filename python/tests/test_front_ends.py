"""The command and Python give the same model and report."""

import json
import shlex
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

import dfalearn

pytestmark = pytest.mark.filterwarnings("ignore:The learner of this model was stopped")

PATTERN = "(a|b)*abb"


def to_flags(options):
    for name, value in options.items():
        yield "--" + {"program": "teacher", "command": "accepts"}.get(name, name).replace("_", "-")
        if value is not True:
            yield str(value)


def assert_same(model, *arguments):
    command = [sys.executable, "-m", "dfalearn", *arguments, "--json", "-o", "model.json"]
    printed = json.loads(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout)
    report = asdict(model.report)
    report |= report.pop("details")
    report["states"] = report.get("leveled_states", model.state_count)
    # Python names words and options in its own way.
    for key in ["seconds", "claim", "deciding_word", "mislabelled", "set_aside"]:
        report.pop(key, None)
        printed.pop(key, None)
    assert len(report.pop("notes")) == len(printed.pop("notes", []))
    assert {name: value for name, value in report.items() if value is not None} == {
        name: value for name, value in printed.items() if value is not None
    }
    assert dfalearn.load("model.json") == model


@pytest.mark.parametrize(
    "options",
    [{"algorithm": name} for name in ["auto", "rpni", "edsm", "beam", "exact"]]
    + [{"noise": True, "seed": 3}, {"validate": True}],
    ids=str,
)
@pytest.mark.parametrize("data", ["names.csv", "orders.csv"])
def test_learners_from_words(root, data, options):
    path = root / "examples" / data
    assert_same(dfalearn.learn(path, **options), "learn", str(path), *to_flags(options))


@pytest.mark.parametrize(
    "options",
    [{"algorithm": name} for name in ["auto", "redirect", "redirect-tree", "lstar", "ttt"]]
    + [{"algorithm": "leveled-redirect", "length": 4}, {"max_length": 5}, {"max_states": 2}],
    ids=str,
)
@pytest.mark.parametrize("teacher", ["regex", "target", "program"])
def test_learners_from_a_teacher(root, teacher, options):
    if teacher == "program":
        options = options | {"program": shlex.join([sys.executable, str(root / "examples/teacher.py")])}
        assert_same(dfalearn.query(**options), "query", *to_flags(options))
    else:
        dfalearn.Dfa.from_regex(PATTERN).save("target.json")
        given = PATTERN if teacher == "regex" else Path("target.json")
        assert_same(dfalearn.query(given, **options), "query", *to_flags({teacher: given, **options}))


@pytest.mark.parametrize("options", [{}, {"algorithm": "lstar", "seed": 5}, {"votes": 3}], ids=str)
def test_teachers_of_membership_only(options):
    options = options | {"alphabet": "ab", "tests": 40}
    program = {"command": "grep -q abb$", "word_as": "line"}
    assert_same(dfalearn.query(**program, **options), "query", *to_flags(program | options))
    assert_same(dfalearn.query(lambda word: word.endswith("abb"), **options), "query", *to_flags(program | options))
    options["black_box"] = True
    assert_same(dfalearn.query(PATTERN, **options), "query", "--regex", PATTERN, *to_flags(options))


@pytest.mark.parametrize("options", [{}, {"algorithm": "lstar"}, {"algorithm": "ttt"}, {"max_steps": 50}], ids=str)
@pytest.mark.parametrize("teacher", ["target", "black_box", "program", "system"])
def test_systems(root, teacher, options):
    dfalearn.Moore("ab", [[1, 0], [2, 0], [2, 1]], ["x", "x", "y"]).save("target.json")
    Path("cat.toml").write_text("start = 'cat'\nreset.send = 'again'\ninputs = { A = 'a', B = 'b' }")
    if teacher in ("target", "black_box"):
        options = options | ({"black_box": True} if teacher == "black_box" else {})
        assert_same(
            dfalearn.query(Path("target.json"), **options), "query", "--target", "target.json", *to_flags(options)
        )
    else:
        turnstile = shlex.join([sys.executable, str(root / "examples/turnstile.py")])
        options = options | {teacher: turnstile if teacher == "program" else "cat.toml", "tests": 20}
        assert_same(dfalearn.query(**options), "query", *to_flags(options))


@pytest.mark.parametrize("options", [{"kind": "stochastic"}, {"kind": "detector", "false_alarms": 0.2}], ids=str)
def test_models_with_counts(root, options):
    path = root / "examples/orders.csv"
    assert_same(dfalearn.learn(path, **options), "learn", str(path), *to_flags(options))
