"""Times one job of sweep.py through the Python package: calls.py JOB MODEL SAMPLE OUT."""

import sys
import time
from collections.abc import Callable
from typing import Any

import dfalearn

running: dict[str, Any] = {"threads": 1, "progress": False}


def prepare_kind_call(job: str, kind: str, sample: str, out: str) -> Callable[[], object]:
    pairs = dfalearn.read_words(sample, kind=kind)
    words, model = [word for word, _ in pairs], dfalearn.load(f"{out}.json")
    jobs: dict[str, Callable[[], object]] = {
        "learn": lambda: dfalearn.learn(pairs, kind=kind, **running),
        "score": lambda: model.score(pairs),
        "classify": lambda: model.predict(words),
        "page": lambda: model.save(f"{out}.html"),
    }
    return jobs[job]


def prepare_call(job: str, model: dfalearn.Dfa, sample: str, out: str) -> Callable[[], object]:
    """The job, with its words in a list already."""
    if " " in job:
        job, kind = job.split()
        return prepare_kind_call(job, kind, sample, out)
    if job in ("rpni", "edsm", "auto", "score", "classify", "coverage"):
        pairs = dfalearn.read_words(f"{out}.train" if job == "coverage" else sample)
        words = [word for word, _ in pairs]
        on_words = {
            "score": lambda: model.score(pairs),
            "classify": lambda: model.predict(words),
            "coverage": lambda: dfalearn.missing_words(model, pairs),
        }
        return on_words.get(job, lambda: dfalearn.learn(pairs, algorithm=job, **running))

    def save() -> None:
        for extension in ("json", "dot", "jff", "att"):
            model.save(f"{out}.{extension}")

    on_models: dict[str, Callable[[], object]] = {
        "save": save,
        "regex": lambda: model.to_regex(),
        "diff": lambda: model.differences(model, 5),
        "intersect": lambda: model & ~model,
        "query": lambda: dfalearn.query(model, **running),
        "system": lambda: dfalearn.query(model, **running),
        "ttt": lambda: dfalearn.query(model, algorithm="ttt", **running),
        "leveled": lambda: dfalearn.query(model, length=12, **running),
        "characteristic": lambda: dfalearn.sample(model),
        "accepted": lambda: dfalearn.sample(model, "uniform", 10_000, only=True),
        "pac": lambda: [dfalearn.pac(model, name, trials=4, size=1000, **running) for name in ("teaching", "simple")],
    }
    return on_models.get(job, lambda: dfalearn.sample(model, job, 10_000))


if __name__ == "__main__":
    job, model, sample, out = sys.argv[1:]
    call = prepare_call(job, dfalearn.load(model), sample, out)
    started = time.process_time()
    call()
    print(time.process_time() - started)
