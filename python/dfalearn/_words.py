"""Conversion between Python's words and the names of symbols."""

import math
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, TypeAlias

from ._errors import InputError

Word: TypeAlias = str | Sequence[Hashable]
Alphabet: TypeAlias = str | Iterable[Hashable]
Path: TypeAlias = str | os.PathLike[str]


class Form:
    """The representation of the words that a user passed, in which words are returned too.

    `container` is `str`, or the type that holds a word's tokens. The library knows symbols by name, and
    `names` has the name of each token that is not its own name.
    """

    def __init__(self, container: type = str, names: Mapping[Hashable, str] | None = None) -> None:
        self.container = container
        self.names = dict(names or {})

    @cached_property
    def outputs(self) -> "Form":
        """The form of a machine's outputs."""
        return Form(tuple)

    @classmethod
    def of_words(cls, words: Iterable[Any]) -> Self:
        """The form of the first word that is not the empty string."""
        first = next((word for word in words if not isinstance(word, str) or word), "")
        return cls(next((kind for kind in (str, tuple, bytes) if isinstance(first, kind)), list))

    @classmethod
    def of_file(cls, separator: str) -> Self:
        """Strings where symbols are characters, and otherwise tuples."""
        return cls(tuple if separator else str)

    @classmethod
    def of_alphabet(cls, alphabet: Alphabet) -> tuple[Self, str | list[str]]:
        """The form that an alphabet implies, and the alphabet as the library takes it."""
        form = cls(next((kind for kind in (str, bytes) if isinstance(alphabet, kind)), tuple))
        return form, form.register_tokens(alphabet)

    def register_tokens(self, alphabet: Alphabet) -> str | list[str]:
        """Record the tokens of `alphabet`, and return their names. A set is sorted."""
        if isinstance(alphabet, str):
            return alphabet
        tokens = sorted(alphabet, key=str) if isinstance(alphabet, set | frozenset) else as_list(alphabet, "alphabet")
        return [token if isinstance(token, str) else self.names.setdefault(token, str(token)) for token in tokens]

    def check_tokens(self) -> None:
        """Refuse tokens that are missing values, or that the library could not tell apart."""
        seen: dict[str, Hashable] = {}
        for token, name in self.names.items():
            if token is None or name in ("<NA>", "NaT") or (isinstance(token, float) and math.isnan(token)):
                raise InputError(f"a token is missing: found {token}")
            if seen.setdefault(name, token) is not token:
                raise InputError(f"the tokens {seen[name]!r} and {token!r} differ, but both print as {name!r}")

    def decode(self, names: Iterable[str], separator: str, tokens: Mapping[str, Hashable]) -> Any:
        """The word with these names. `tokens` is from `tokens_by_name`."""
        if self.container is str:
            return separator.join(names)
        return self.container(tokens.get(name, name) for name in names)

    def encode(self, tokens: Iterable[Hashable]) -> list[str]:
        """The name of each token."""
        return [self.names.get(token) or str(token) for token in tokens]

    def tokens_by_name(self) -> dict[str, Hashable]:
        """The token that each name stands for, unless that is the name itself."""
        return {name: token for token, name in self.names.items()}

    def __or__(self, other: "Form") -> "Form":
        return Form(self.container if self.container is other.container else tuple, other.names | self.names)


def is_frame(data: object) -> bool:
    """Whether this is a pandas or Polars frame, without importing either."""
    return hasattr(data, "columns") and (hasattr(data, "to_csv") or hasattr(data, "write_csv"))


def as_list(items: Any, argument_name: str) -> list[Any]:
    """Return a list of built-in values from any iterable, a NumPy array, or a pandas or Polars series."""
    if isinstance(items, list):
        return items
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable) or is_frame(items):
        raise InputError(f"{argument_name} must be a list or another iterable, but found {type(items).__name__}")
    convert = getattr(items, "tolist", None) or getattr(items, "to_list", None)
    return list(items) if convert is None else list(convert())
