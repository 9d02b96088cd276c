"""Python objects as systems under learning."""

import copy
import functools
import inspect
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any

from ._errors import InputError, TeacherError
from ._words import Form


class SystemAdapter:
    """Gives an object with `reset` and `step`, or AALpy's `pre`, `step` and `post`, the library's interface."""

    def __init__(self, system: Any, form: Form, kind: str) -> None:
        if kind not in ("dfa", "mealy", "moore", "stochastic-mealy"):
            raise InputError(f"unknown kind of model {kind!r}: choose from dfa, mealy, moore, stochastic-mealy")
        self.system, self.kind, self.tokens = system, kind, form.tokens_by_name()
        self.output_names = _OutputNames(form.outputs)
        self.is_sul, self.is_running = hasattr(system, "pre"), False
        self.initial_output: str | None = None

    def end_run(self) -> None:
        """Call `post` if a run is in progress."""
        if self.is_running and hasattr(self.system, "post"):
            self.is_running = False
            _reject_coroutine(self.system.post())

    def begin_run(self, is_empty: bool) -> Any:
        """Reset the system, and return its initial output. A SUL gives that only in a run that `is_empty`."""
        if not self.is_sul:
            return _reject_coroutine(self.system.reset())
        self.end_run()
        _reject_coroutine(self.system.pre())
        self.is_running = True
        # `step(None)` may change the state, so AALpy calls it in a run of its own.
        return _reject_coroutine(self.system.step(None)) if is_empty else None

    def reset(self) -> str | None:
        """Begin a run, and return the name of a Moore machine's initial output."""
        if self.kind == "moore" and not self.is_sul:
            return self.output_names.get_name(self.begin_run(False))
        if self.kind == "moore" and self.initial_output is None:
            self.initial_output = self.output_names.get_name(self.begin_run(True))
        self.begin_run(False)
        return self.initial_output

    def step(self, name: str) -> str:
        """Apply the input called `name`, and return the name of the output."""
        return self.output_names.get_name(self.system.step(self.tokens.get(name, name)))

    def accepts(self, word: Sequence[Hashable]) -> Any:
        """Return the last output on `word`."""
        return [self.begin_run(not word), *map(self.system.step, word)][-1]


def is_class_system(teacher: object, methods: object) -> bool:
    """Whether `teacher` creates objects whose `methods` are the inputs. A class such as `bool` can be a predicate too."""
    factory = teacher.func if isinstance(teacher, functools.partial) else teacher
    if isinstance(methods, Mapping):
        return callable(teacher) and all(map(callable, methods.values()))
    if not isinstance(factory, type) or not isinstance(methods, list | tuple):
        return False
    names = [_split_call(call)[0] for call in methods]
    return any(callable(call) for call in methods) or any(hasattr(factory, str(name)) for name in names)


class ClassSystem:
    """A system that creates an object for each run. An output is what a method returns, or the name of its exception."""

    def __init__(self, factory: Callable[[], object], methods: Any) -> None:
        self.factory, self.instance = factory, None
        self.calls: Mapping[str, Callable[[Any], object]] = methods if isinstance(methods, Mapping) else {}
        if not self.calls:
            self.calls = dict(_create_call(getattr(factory, "func", factory), call) for call in methods)
        self.alphabet: Iterable[str] = list(self.calls)

    def reset(self) -> None:
        """Replace the object with a new one."""
        self.instance = _reject_coroutine(self.factory())

    def step(self, name: str) -> object:
        """Make the call `name`. A method that returns the object itself has the output "self"."""
        try:
            output = self.calls[name](self.instance)
        except Exception as error:  # noqa: BLE001
            return type(error).__name__
        return "self" if output is self.instance else output


def _split_call(call: Any) -> tuple[Any, tuple[Any, ...]]:
    return (call[0], call[1:]) if isinstance(call, tuple) and call else (call, ())


def _create_call(cls: Any, call: Any) -> tuple[str, Callable[[Any], object]]:
    """Return the input's name and function for `call`: a method or its name, or a tuple of that and its arguments."""
    method, arguments = _split_call(call)
    name = getattr(method, "__name__", str(method))
    if not hasattr(cls, name) or not (callable(method) or isinstance(method, str)):
        raise InputError(f"{cls.__name__} has no method {name!r}: for any other call, give a dictionary of functions")
    attribute = inspect.getattr_static(cls, name, None)
    if inspect.isfunction(attribute):
        try:
            inspect.signature(attribute).bind(None, *arguments)
        except TypeError as error:
            raise InputError(f"{name}: {error}: write a call with arguments as a tuple, ({name!r}, …)") from None
    if not callable(getattr(cls, name)):
        return name, lambda instance: getattr(instance, name)
    label = f"{name}({','.join(map(repr, arguments))})" if arguments else name
    # A method may mutate its arguments.
    return label, lambda instance: getattr(instance, name)(*copy.deepcopy(arguments))


class _OutputNames:
    """Assigns names to outputs, so that two outputs have the same name exactly if they are equal."""

    def __init__(self, form: Form) -> None:
        self.form = form
        self.names = {_get_equality_key(output): name for output, name in form.names.items()}
        self.unhashable: list[tuple[Any, str]] = []
        self.used_names = set(self.names.values())

    def get_name(self, output: Any) -> str:
        """Return the name of `output`. A new one is registered in the form, if a model can return it."""
        key = output if type(output) in (str, int) else _get_equality_key(_reject_coroutine(output))
        try:
            name, is_hashable = self.names.get(key), True
        except TypeError:
            matches = (name for known, name in self.unhashable if type(known) is type(key) and known == key)
            name, is_hashable = next(matches, None), False
        if name is not None:
            return name
        text = _format_output(output)
        name = next(name for name in chain([text], (f"{text}#{n}" for n in count(2))) if name not in self.used_names)
        self.used_names.add(name)
        if not is_hashable:
            # The system may mutate the object later.
            self.unhashable.append((copy.deepcopy(key), name))
            return name
        self.names[key] = name
        # In a model `None` means unknown, so that output is returned as its name, like NaN and unhashable ones.
        if isinstance(output, Hashable) and output is not None and output == output != name:  # noqa: PLR0124
            self.form.names[output] = name
        return name


def _get_equality_key(output: Any) -> Any:
    """Return `output`, or a substitute if its `==` is elementwise, irreflexive or by identity."""
    if hasattr(output, "tolist"):
        output = output.tolist()
    if output is not None and (inspect.getattr_static(output, "__eq__") is object.__eq__ or output != output):  # noqa: PLR0124
        return type(output), _format_output(output), repr(_get_state(output))
    return output


def _get_state(output: object) -> object:
    return getattr(output, "__dict__", None) or [getattr(output, n, None) for n in getattr(output, "__slots__", ())]


def _format_output(output: object) -> str:
    """Return `str(output)`, with the object's attributes instead of its address, which differs between runs."""
    text = str(output)
    if re.fullmatch(r"<.* object at 0x[0-9A-Fa-f]+>", text) and text is not output and _get_state(output):
        return f"{type(output).__name__}({_get_state(output)})"
    return text


def _reject_coroutine(returned: Any) -> Any:
    if inspect.iscoroutine(returned):
        returned.close()
        raise TeacherError("the system returned a coroutine: call it with asyncio.run in a plain method")
    return returned
