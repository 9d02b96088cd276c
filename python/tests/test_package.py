import doctest
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
import typing

import pytest

import dfalearn


def run_python(*arguments):
    process = subprocess.run(
        [sys.executable, *map(str, arguments)], check=False, capture_output=True, text=True, timeout=240
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def find_code_blocks(language, root):
    pages = "".join(page.read_text() for page in [root / "README.md", *sorted(root.glob("docs/*.md"))])
    return re.findall(rf"```{language}\n(.*?)```", pages, re.DOTALL)


def test_the_examples_in_docstrings():
    modules = ["dfalearn", *(found.name for found in pkgutil.iter_modules(dfalearn.__path__, "dfalearn."))]
    results = [doctest.testmod(importlib.import_module(name)) for name in modules]
    assert sum(result.attempted for result in results) > 20
    assert not any(result.failed for result in results)


def test_the_examples_in_the_manual(root):
    blocks = find_code_blocks("pycon", root)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, "the manual", None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert result.attempted and not result.failed


def test_the_scripts_in_the_readme_and_the_manual(root):
    scripts = find_code_blocks("python", root)
    assert scripts
    assert not find_code_blocks("rust", root), "Rust examples belong in the crate's documentation, where they are run"
    for script in scripts:
        run_python("-c", script)


def test_the_stubs_match_the_module(root, monkeypatch):
    monkeypatch.chdir(root)
    assert "Success" in run_python("-m", "mypy.stubtest", "--mypy-config-file", "pyproject.toml", "dfalearn._native")


def test_it_imports_nothing_optional():
    loaded = run_python("-c", "import dfalearn, sys; dfalearn.learn({'a': 1}); print(*sys.modules)").split()
    assert not {"numpy", "pandas", "polars", "sklearn"} & set(loaded)


def test_the_command():
    assert "Usage: dfalearn" in run_python("-m", "dfalearn", "--help")
    assert dfalearn.__version__ in run_python("-m", "dfalearn", "--version")
    with pytest.raises(AssertionError, match="error: absent.csv"):
        run_python("-m", "dfalearn", "learn", "absent.csv")


def test_dask_keeps_the_best_model(root):
    words = dfalearn.generate.abbadingo(16, 100, seed=1).train
    dfalearn.save_words("words.train", words)
    options = ["--seeds", 4, "--effort", 0.01, "--workers", 2]
    run_python(root / "examples/dask_search.py", "words.train", "model.json", *options)
    models = [dfalearn.learn(words, algorithm="beam", effort=0.01, seed=seed) for seed in range(4)]
    assert dfalearn.load("model.json") == min(models, key=lambda model: model.state_count)


def test_learn_and_query_have_the_return_type_of_their_kind(root, monkeypatch):
    monkeypatch.chdir(root)
    assert "Success" in run_python("-m", "mypy", "python/tests/fixtures/return_types.py")


def test_every_option_in_a_message_is_a_flag_and_a_keyword(root):
    sources = [
        path for path in root.glob("crates/*/src/**/*.rs") if not path.is_relative_to(root / "crates/dfalearn-cli")
    ]
    code = "\n".join(line for path in sources for line in path.read_text().splitlines() if "///" not in line)
    names = set(re.findall(r'\boption\("([^"]*)"\)', code))
    assert len(names) > 10
    completions = run_python("-m", "dfalearn", "completions", "bash")
    assert names <= {flag.replace("-", "_") for flag in re.findall(r"--([a-z-]+)", completions)}
    keywords = set()
    for function in [*map(vars(dfalearn).get, dfalearn.__all__), dfalearn.Model.save, dfalearn.Detector.classify]:
        for name, hint in typing.get_type_hints(function).items() if inspect.isfunction(function) else ():
            is_unpacked = typing.get_origin(hint) is typing.Unpack
            keywords |= typing.get_args(hint)[0].__optional_keys__ if is_unpacked else {name}
    assert names <= keywords


def test_the_files_and_tests_that_papers_md_names_exist(root):
    page = (root / "docs/papers.md").read_text()
    paths, tests = re.findall(r"`([\w/-]+\.rs)`", page), set(re.findall(r"`([a-z0-9_]{18,})`", page))
    code = "".join(path.read_text() for path in root.glob("crates/**/*.rs"))
    assert paths and [path for path in paths if not (root / "crates" / path).is_file()] == []
    assert tests and tests - set(re.findall(r"fn (\w+)", code)) == set()
