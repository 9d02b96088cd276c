"""The expression of each dialect, in a real engine."""

import itertools
import json
import os
import re
import shutil
import subprocess

import pytest

from dfalearn import Dfa, InputError

PATTERNS = [
    r"(?:ab|/){2,3}\.?",
    r"[\]\[^a-]+",
    r"[\^-]\\[\\/]?",
    r"[+,\-./]\{\}|\]\(\)",
    r"[а-в]{2}|😀+|\$\|\*\+\?",
    r" [\t\x85\x{2028}]|\t|a ",
    r"[.\[][:=\[]",
    r"",
]
CHARACTERS = "ab/.][^-\\+,{}():=аг😀$|*? \t\x85\u2028"
TEXTS = ["".join(text) for length in range(3) for text in itertools.product(CHARACTERS, repeat=length)]
TEXTS += ["abab.", "////", "///", "^\\/", "-\\\\", ",{}", "]()", "$|*+?", "][^a-"]


def run_engine(command, text):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    result = subprocess.run(
        command, check=False, input=text, capture_output=True, encoding="utf-8", env=environment, timeout=60
    )
    assert not result.stderr
    return result.stdout


def search_with_grep(flag, expression, texts):
    return run_engine(["grep", "-a", flag, "-e", expression], "".join(text + "\n" for text in texts)).split("\n")[:-1]


def search_with_node(expression, texts):
    script = f"console.log(JSON.stringify({json.dumps(texts)}.filter(text => {expression}.test(text))))"
    return json.loads(run_engine(["node"], script))


def search_with_arrow(expression, texts):
    matches = pytest.importorskip("pyarrow.compute").match_substring_regex(texts, expression)
    return list(itertools.compress(texts, matches.to_pylist()))


ENGINES = {
    "python": lambda expression, texts: list(filter(re.compile(expression).search, texts)),
    "javascript": search_with_node,
    "pcre": lambda expression, texts: search_with_grep("-P", expression, texts),
    "re2": search_with_arrow,
    "posix": lambda expression, texts: search_with_grep("-E", expression, texts),
}


@pytest.mark.parametrize("dialect", ENGINES)
def test_engine_matches_exactly_the_accepted_texts(dialect):
    models = [Dfa.from_regex(pattern) for pattern in PATTERNS]
    texts = TEXTS if dialect in ("pcre", "posix") else [*TEXTS, "//\n", "\n//"]
    for model in [*models, models[0] & models[1]]:
        expression = model.to_regex(dialect)
        assert ENGINES[dialect](expression, texts) == [text for text in texts if model.accepts(text)], expression


@pytest.mark.parametrize(("pattern", "message"), [("a{300}", "at most 255"), ("a\nb", "no escape sequence")])
def test_posix_refuses_what_it_cannot_express(pattern, message):
    with pytest.raises(InputError, match=message):
        Dfa.from_regex(pattern).to_regex("posix")
