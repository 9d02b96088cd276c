"""The teacher arguments of `query` and `check`."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from . import _native
from ._dfa import Dfa
from ._errors import InputError, reject_options
from ._job import Running
from ._model import Model, load
from ._sample import SampleOptions, build_sample
from ._system import ClassSystem, SystemAdapter, is_class_system
from ._words import Alphabet, Form, Path, as_list, is_frame


class _TeacherOptions(Running, total=False):
    black_box: bool
    word_as: str | None
    reject_status: Sequence[int] | None
    query_timeout: float | None
    keep_going: bool
    failures: Path | None


class Asking(_TeacherOptions, total=False):
    """Teachers outside Python, and how a teacher is queried. See also `Running`.

    program: Instead of `teacher`, a command line that speaks the teacher protocol.
    command: Instead of `teacher`, a command line that reads one word, and accepts it with status 0.
    system: Instead of `teacher`, the system file of a server.
    black_box: Take no counterexamples from a model or a regular expression, and test as on a live teacher.
    word_as: How a command gets a word: as its whole "input" (the default), as a "line", or as an "argument".
    reject_status: The exit statuses by which a command rejects a word. By default, all that do not report a crash.
    query_timeout: The seconds that a program, a command or a server may take for one answer.
    keep_going: Continue when one of those crashes or hangs on a word.
    failures: The file to which such words are appended.
    """

    program: str | None
    command: str | None
    system: Path | None


class QueryOptions(_TeacherOptions, total=False):
    """The keyword arguments of `query`, which documents them."""

    algorithm: str
    examples: Any
    length: int | None
    max_length: int | None
    max_states: int | None
    max_queries: int | None
    max_steps: int | None
    tests: int | None
    extra_states: int | None
    keywords: Iterable[Any] | Path | None
    test_words: Iterable[Any] | Path | None
    traces: Any
    start_from: Model | Path | None
    votes: int | None
    retry_outputs: Iterable[Any] | None
    cache: Path | None
    name: str | None
    trace: Callable[[str], object] | None
    seed: int


class NativeQuery(QueryOptions, Asking, total=False):
    """A teacher and a learner, as the compiled module takes them."""

    kind: str | None
    learned_kind: str | None
    alphabet: str | list[str]
    target: _native.Automaton
    start_model: _native.Automaton
    accepts: Callable[[Any], object] | None
    counterexample: Callable[[_native.Automaton], object] | None
    smallest: bool
    never: str | None
    before: str | None
    ltl: str | None
    reset: Callable[[], str | None]
    step: Callable[[str], str]


@contextmanager
def open_teacher(
    teacher: Any, alphabet: Alphabet | None, options: NativeQuery, job: _native.Job, checked: Model | None = None
) -> Iterator[Form | None]:
    """Put `teacher`, its alphabet and the parsed examples into `options`, and yield the form of its words."""
    if sum(given is not None for given in [teacher, *map(options.get, ["program", "command", "system"])]) != 1:
        raise InputError("give one of teacher, program, command and system")
    if is_class_system(teacher, alphabet):
        teacher, alphabet = ClassSystem(teacher, alphabet), None
    has_steps = hasattr(teacher, "step") and (hasattr(teacher, "reset") or hasattr(teacher, "pre"))
    has_steps &= not hasattr(teacher, "accepts") and not hasattr(teacher, "smallest_counterexample")
    is_external = options.get("program") is not None or options.get("system") is not None
    if options.get("kind") is not None and not has_steps and not is_external and not isinstance(teacher, os.PathLike):
        raise InputError("kind is for a model's file, a program, a system file, or an object that takes steps")
    options["learned_kind"], retry_outputs = options.get("kind"), options.get("retry_outputs")
    retry_outputs = [] if retry_outputs is None else as_list(retry_outputs, "retry_outputs")
    options["retry_outputs"] = [str(output) for output in retry_outputs]
    target, examples = _load_target(teacher, alphabet, options), options.get("examples")
    if teacher is None or target is not None:
        reject_options("this teacher: it identifies a Python function or object", name=options.get("name"))
    if target is not None:
        options.update({"target": target._core, "examples": _read_examples(examples, {"model": target._core}, job)[0]})
        yield target._form
        return

    alphabet = getattr(teacher, "alphabet", None) if alphabet is None else alphabet
    form, reading = None, SampleOptions()
    if alphabet is not None:
        form, options["alphabet"] = Form.of_alphabet(alphabet)
        form.check_tokens()
        reading["alphabet"] = options["alphabet"]
    elif checked is not None:
        form, reading["model"] = Form(checked._form.container, checked._form.names), checked._core
    options["examples"], example_form = _read_examples(examples, reading, job)
    if form is None:
        form = example_form
        if form is not None and form.container is not str and options.get("program") is None:
            options["alphabet"] = options["examples"].names()
    with ExitStack() as cleanup:
        if has_steps:
            if form is None:
                raise InputError("a system needs an alphabet: the list of its inputs")
            form.outputs = Form(tuple, checked._form.outputs.names if checked else None)
            system = SystemAdapter(teacher, form, options.get("kind") or (checked.kind if checked else "mealy"))
            cleanup.callback(system.end_run)
            options["retry_outputs"] = [system.output_names.get_name(output) for output in retry_outputs]
            options |= (
                {"accepts": system.accepts} if system.kind == "dfa" else {"reset": system.reset, "step": system.step}
            )
        elif teacher is not None:
            form = form or Form()
            options |= _get_callbacks(teacher, form)
        yield form


def _load_target(teacher: Any, alphabet: Alphabet | None, options: Mapping[str, Any]) -> Model | None:
    """Return the model that `teacher` denotes, if it is a model, a path or a regular expression."""
    if isinstance(teacher, str):
        if "." in teacher and os.path.isfile(teacher):
            raise InputError(f"{teacher!r} could be a file or a pattern: pass dfalearn.load(…) or Dfa.from_regex(…)")
        return Dfa.from_regex(
            teacher, alphabet, **{name: options[name] for name in Running.__annotations__ if name in options}
        )
    model = load(teacher, kind=options.get("kind")) if isinstance(teacher, os.PathLike) else teacher
    if not isinstance(model, Model):
        return None
    if alphabet is not None and not isinstance(model, Dfa):
        raise InputError("a machine with outputs names its own alphabet")
    return model.over(alphabet) if alphabet is not None and isinstance(model, Dfa) else model


def _read_examples(examples: Any, options: SampleOptions, job: _native.Job) -> tuple[Any, Form | None]:
    """Return the sample of `examples` and the form of its words, or two `None` if there are no examples."""
    if isinstance(examples, str | os.PathLike | Mapping) or is_frame(examples):
        return build_sample(examples, None, {**options, "are_examples": True}, job)
    words = [] if examples is None else as_list(examples, "examples")
    if not words:
        return None, None
    if all(isinstance(row, tuple) and len(row) == 2 and _is_pair(*row) for row in words):
        return build_sample(words, None, options, job)
    return build_sample(None, None, options, job, [(words, True)])


def _is_pair(word: object, label: object) -> bool:
    """Whether two items are a word and its label, and not a word of two tokens."""
    return isinstance(word, str | bytes | tuple | list) and label in (0, 1)


def _get_callbacks(teacher: Any, form: Form) -> NativeQuery:
    """Return the teacher's functions, as the library calls them."""
    if isinstance(teacher, re.Pattern):
        # Only `re` can interpret its own flags and syntax.
        teacher = teacher.fullmatch
    accepts = getattr(teacher, "accepts", teacher if callable(teacher) else None)
    smallest = getattr(teacher, "smallest_counterexample", None)
    find_counterexample = smallest or getattr(teacher, "counterexample", None)
    if accepts is None and smallest is None:
        raise InputError(
            "a teacher is a function, a model, a regular expression, or an object with accepts(word), with "
            f"smallest_counterexample(dfa), or with reset() and step(input), but found {type(teacher).__name__}"
        )
    wrapped = None if find_counterexample is None else lambda core: find_counterexample(Dfa._from_native(core, form))
    return {"accepts": accepts, "counterexample": wrapped, "smallest": smallest is not None}
