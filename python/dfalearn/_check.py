"""Checking a model, and drafting and trying a system."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Unpack

from . import _native
from ._errors import InputError
from ._job import Running, start_job
from ._model import Model
from ._sample import build_sample
from ._teacher import Asking, NativeQuery, open_teacher
from ._words import Form, Path, Word


@dataclass(frozen=True, repr=False)
class Check:
    """The outcome of `check`. It is true if the model passed, and prints as the command does.

    inputs: The shortest word that was found to fail, or `None`.
    expected: The names of the model's outputs on it.
    observed: What a system did at the reset and on each input: its "input", "output" and "transcript".
    loop_length: How many of the last inputs repeat forever, if no finite run violates the formula.
    details: The other keys that the command prints with --json.
    """

    passed: bool
    text: str
    inputs: Any = None
    expected: list[str | None] = field(default_factory=list, repr=False)
    observed: list[dict[str, Any]] = field(default_factory=list, repr=False)
    notes: list[str] = field(default_factory=list, repr=False)
    details: dict[str, Any] = field(default_factory=dict, repr=False)
    loop_length: int = 0

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        # pytest shows this for a failed assertion, and truncates it to one short line.
        return f"<Check: {' '.join(self.text.splitlines()[:2])}>"


def check(
    model: Model | None = None,
    teacher: Any = None,
    alphabet: Any = None,
    *,
    never: str | None = None,
    before: str | None = None,
    ltl: str | None = None,
    replay: Any = None,
    reach: Any = None,
    within: int | None = None,
    max_probability: float | None = None,
    examples: Any = None,
    tests: int | None = None,
    extra_states: int | None = None,
    votes: int | None = None,
    retry_outputs: Iterable[Any] | None = None,
    max_steps: int | None = None,
    max_queries: int | None = None,
    seed: int = 0,
    **asking: Unpack[Asking],
) -> Check:
    """Test a model against any teacher that `query` takes, or against a rule. Write `assert check(…)` in a test.

    With both a rule and a system, the system is learned until it confirms a violation. The model is then optional.

    It raises `InputError` if nothing was shown: for a model with unknown transitions or missing inputs, a rule on an
    incomplete model, and a rule that is vacuous or misspelt.

    alphabet: By default the model's.
    never: A regular expression that no run, written `input/output input/output`, may match. A run of a DFA is a
        word that it accepts.
    before: Allow anything once this has matched.
    ltl: A formula that every run must satisfy, with `G F X U W ! & | ->` and a quoted pattern for each step.
    replay: With no model: traces to run on the system, as `generate.tests` returns them, or their file.
    reach, within: With no teacher: compute the highest probability of this output within this many inputs. `details`
        has that "probability" and the "strategy", and `inputs` is its most likely successful run.
    max_probability: With `reach`, fail if the probability is higher.
    max_steps, max_queries: Raise `StoppedError` if the tests need more.
    examples, tests, extra_states, votes, retry_outputs, asking: As for `query`.

    >>> from dfalearn import Dfa
    >>> check(Dfa.from_regex("a*b"), lambda word: word.endswith("b")).inputs
    'bb'
    """
    if model is not None and not isinstance(model, Model):
        raise InputError(f"a model is needed, such as dfalearn.load(…) gives, but found {type(model).__name__}")
    options: NativeQuery = {**asking, **NativeQuery(examples=examples, tests=tests, extra_states=extra_states)}
    options |= {"votes": votes, "max_steps": max_steps, "max_queries": max_queries, "seed": seed}
    options["retry_outputs"] = retry_outputs
    has_teacher = any(given is not None for given in [teacher, *map(asking.get, ["program", "command", "system"])])
    has_rule = never is not None or ltl is not None or reach is not None
    if (reach, within, max_probability) != (None, None, None) and (None in (reach, within) or has_teacher):
        raise InputError("give reach with within and a model, perhaps with max_probability, and with no teacher")
    if sum(given is not None for given in [never, ltl, replay, reach]) > 1 or (before is not None and never is None):
        raise InputError("give at most one of never, ltl, replay and reach, and before only with never")
    is_valid = has_teacher + (model is not None) + has_rule >= 2 if replay is None else has_teacher and model is None
    if not is_valid:
        raise InputError("give a teacher or a rule with a model, or else a rule or replay with a teacher")
    if not has_teacher or replay is not None:
        allowed = {"seed", *Running.__annotations__, *([*asking, "alphabet"] if has_teacher else [])}
        for name, value in {**options, "alphabet": alphabet}.items():
            if value is not None and value is not False and name not in allowed:
                raise InputError(f"{name} does not apply to {'replay' if has_teacher else 'a rule'}")
    options |= {"never": never, "before": before, "ltl": ltl}
    with start_job(asking, Asking) as job, ExitStack() as stack:
        given = stack.enter_context(open_teacher(teacher, alphabet, options, job, model)) if has_teacher else None
        form = (given or Form(tuple)) if model is None else model._form if given is None else given | model._form
        if model is not None and within is not None:
            names = {token: name for name, token in form.outputs.tokens_by_name().items()}
            found, text = model._core.reach(names.get(reach, str(reach)), within, max_probability, job)
        elif model is not None and not (has_teacher and has_rule):
            found, text = _native.check(model._core, given or form, options, job)
        else:
            if model is not None:
                options["start_model"] = model._core
            if replay is not None:
                options["traces"] = build_sample(replay, None, {"kind": "mealy"}, job)[0]
            found, text = _native.check_system(given or form, options, job)
    details = json.loads(found)
    if "inputs" in details:
        separator = "" if model is None else model._core.separator()
        details["inputs"] = form.decode(details["inputs"], separator, form.tokens_by_name())
    known = {name: details.pop(name) for name in Check.__dataclass_fields__ if name in details}
    return Check(**known, text=text, details=details)


@dataclass(frozen=True)
class Trial:
    """The outcome of `try_inputs`. It prints as the command does.

    steps: The reset and then each input, with its "input", "output" and "transcript".
    notes: What would get in the way of learning, such as an output that does not repeat.
    """

    text: str
    steps: list[dict[str, Any]]
    notes: list[str]

    def __str__(self) -> str:
        return self.text


def try_inputs(inputs: Word | Iterable[str] = (), **asking: Unpack[Asking]) -> Trial:
    """Give a `system=` or a `program=` these inputs, or each of its inputs, and show the bytes beside the outputs."""
    names = [inputs] if isinstance(inputs, str) else list(map(str, inputs))
    options: NativeQuery = {**NativeQuery(), **asking}
    with start_job(asking, Asking) as job, open_teacher(None, None, options, job):
        found, text = _native.try_inputs(names, Form(), options, job)
    return Trial(text, **json.loads(found))


def draft(document: Path, *, address: str | None = None, start: str | None = None) -> str:
    """Return the text of a system file for an OpenAPI 3 document. Its first comments list what needs attention.

    address: The URL of the API. By default it is on the loopback interface.
    start: The command that starts the server on the port `{port}`.
    """
    return _native.draft_system(document, address, start)
