import re
import shlex
import sys
import threading
from itertools import product
from pathlib import Path

import pytest

from dfalearn import Dfa, InputError, TeacherError, query

PATTERN = "(a|b)*abb"
TARGET = Dfa("ab", [[1, 0], [1, 2], [1, 3], [1, 0]], [3])
WORDS = ["".join(letters) for length in range(9) for letters in product("ab", repeat=length)]


def find_misclassified_words(dfa):
    return [word for word in WORDS if (word in dfa) != word.endswith("abb")]


class Smallest:
    alphabet = "ab"

    def smallest_counterexample(self, dfa):
        return next(iter(find_misclassified_words(dfa)), None)


class Longest:
    alphabet = "ab"

    def accepts(self, word):
        return word.endswith("abb")

    def counterexample(self, dfa):
        return next(reversed(find_misclassified_words(dfa)), None)


@pytest.mark.parametrize(
    ("teacher", "options", "guarantee"),
    [
        (lambda word: word.endswith("abb"), {"alphabet": "ab"}, "tested"),
        (lambda word: word[-3:] == ("a", "b", "b"), {"alphabet": {"b", "a"}, "algorithm": "lstar"}, "tested"),
        (lambda word: word.endswith("abb"), {"alphabet": "ab", "max_length": 8}, "bounded"),
        (re.compile(PATTERN.upper(), re.IGNORECASE), {"alphabet": "ab"}, "tested"),
        (PATTERN, {}, "equivalent"),
        (TARGET, {"algorithm": "ttt", "examples": ["abb"]}, "equivalent"),
        (Smallest(), {}, "equivalent"),
        (Smallest(), {"algorithm": "redirect"}, "equivalent"),
        (Longest(), {}, "equivalent"),
    ],
)
def test_every_kind_of_teacher(teacher, options, guarantee):
    dfa = query(teacher, **options)
    assert (dfa, dfa.report.guarantee) == (TARGET, guarantee)


def test_files_and_programs(root):
    TARGET.save("target.dot")
    assert query(Path("target.dot")) == TARGET
    with pytest.raises(InputError, match="a file or a pattern"):
        query("target.dot")
    assert query(command="grep -q abb$", alphabet="ab", max_length=6) == TARGET
    assert query(program=shlex.join([sys.executable, str(root / "examples/teacher.py")])).state_count > 1
    with pytest.raises(TeacherError):
        query(program="true")


@pytest.mark.parametrize("examples", [["key=1"], [("key=1", True)], {"key=1": 1, "key": 0}])
def test_examples_lead_to_rare_words(examples):
    assert query(lambda word: word == "key=1", examples=examples, tests=2000) == Dfa.from_regex("key=1")


def test_examples_of_tokens_give_the_alphabet():
    dfa = query(lambda word: word == [3, 4, 5], examples=[[3, 4, 5]], tests=2000)
    assert (dfa.alphabet, dfa.smallest_word()) == ((3, 4, 5), [3, 4, 5])


def test_length_and_trace():
    rounds = []
    dfa = query(PATTERN, length=4, trace=rounds.append)
    assert dfa == Dfa.from_regex("[ab]abb")
    assert rounds and dfa.report.details["accepted_words"] == "2"


def test_a_cache_is_replayed_and_the_final_tests_are_live():
    asked = []
    for _ in range(2):
        asked.clear()
        dfa = query(lambda word: asked.append(word) or word.endswith("abb"), "ab", cache="cache.jsonl", name="abb")
        assert dfa == TARGET
    assert dfa.report.details["cached_answers"] >= dfa.report.membership_queries
    assert len(asked) >= dfa.report.details["tests"]


@pytest.mark.parametrize("error", [ZeroDivisionError("mine"), KeyboardInterrupt(), StopIteration(3)])
@pytest.mark.parametrize("callback", ["accepts", "counterexample", "smallest_counterexample", "trace"])
def test_an_exception_reaches_the_caller_unchanged(error, callback):
    def fail(_):
        raise error

    teacher = Longest()
    setattr(teacher, callback, fail)
    with pytest.raises(type(error)) as caught:
        query(PATTERN, trace=fail) if callback == "trace" else query(teacher)
    assert caught.value is error
    assert caught.traceback[-1].name == "fail"


def test_functions_run_on_the_callers_thread():
    threads = set()
    query(lambda word: threads.add(threading.get_ident()) or True, "ab")
    assert threads == {threading.get_ident()}


def test_inconsistent_teachers():
    inconsistent = Smallest()
    inconsistent.smallest_counterexample = Longest().counterexample
    with pytest.raises(TeacherError, match="not the smallest"):
        query(inconsistent)
    for word in ["a", "xyz"]:
        repeating = Longest()
        repeating.counterexample = lambda _, word=word: word
        with pytest.raises(TeacherError):
            query(repeating)
    with pytest.raises(InputError, match="found int"):
        query(5)


def test_a_model_from_a_stopped_learner_says_so():
    dfa = query(lambda word: word.count("a") == word.count("b"), "ab", max_states=6)
    dfa.save("model.json")
    assert dfa.report.guarantee == "incomplete"
    assert '"incomplete"' in Path("model.json").read_text()


def test_examples_from_a_plain_list():
    Path("words.txt").write_text("sesame\n")
    assert query(lambda word: word == "sesame", "aems", examples="words.txt").smallest_word() == "sesame"


async def accept_asynchronously(word):
    return False


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("teacher", "returned"),
    [
        (lambda word: "no", "'no' .str."),
        (accept_asynchronously, "a coroutine"),
        (lambda word: word.count("a") % 2, "0 .int."),
        (lambda word: (False, "too short"), "tuple"),
        (lambda word: (letter == "a" for letter in word), "generator"),
        (lambda word: None, "None"),
        (lambda word: True if word == "a" else None, "None"),
    ],
)
def test_a_teacher_must_answer_with_a_boolean(teacher, returned):
    with pytest.raises(TeacherError, match=f"it returned .*{returned}"):
        query(teacher, "ab")


def test_numpy_booleans_and_matches_are_answers():
    numpy = pytest.importorskip("numpy")
    assert query(lambda word: numpy.bool_(word.endswith("abb")), "ab") == TARGET
    assert query(lambda word: re.fullmatch(PATTERN, word), "ab") == TARGET


def test_keywords_and_test_words_are_lists_or_files():
    def accepts(word):
        return word in ("on", "offline")

    Path("words.txt").write_text("offline\n")
    for hint in [{}, {"keywords": ["offline"]}, {"test_words": [tuple("offline")]}, {"keywords": Path("words.txt")}]:
        assert query(accepts, examples=["on"], tests=2000, **hint).accepts("offline") == bool(hint)


def test_traces_and_an_earlier_model_seed_the_learner():
    code = list("31415265350")

    class Safe:
        def reset(self):
            self.typed = []

        def step(self, key):
            self.typed.append(key)
            return "open" if self.typed == code else "shut"

    keys, run = list("0123456"), (code, ["shut"] * 10 + ["open"])
    assert query(Safe(), keys, tests=200).state_count == 1
    model = query(Safe(), keys, traces=[run], tests=200)
    assert model.state_count == 12 and query(Safe(), keys, start_from=model, tests=200) == model
