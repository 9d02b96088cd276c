"""Words with outputs, from lists."""

from typing import Any

from ._errors import InputError


def _is_sequence(item: object) -> bool:
    return isinstance(item, list | tuple) or getattr(item, "ndim", 0) > 0


def _is_pair(item: Any) -> bool:
    return _is_sequence(item) and len(item) == 2


def has_outputs(items: list[Any], labels: list[Any] | None) -> bool:
    """Whether words with these labels, or else these items, are traces. A label is never a sequence."""
    if labels is not None:
        return bool(labels) and _is_sequence(labels[0])
    first = next((item for item in items if not _is_sequence(item) or len(item)), None)
    if _is_pair(first):
        return _is_sequence(first[1])  # type: ignore[index]
    return _is_sequence(first) and all(map(_is_pair, first))  # type: ignore[arg-type]


def _are_steps(items: list[Any]) -> bool:
    """Whether the items are lists of `(input, output)`, and not pairs of a word and its outputs."""
    for item in items:
        if not _is_pair(item):
            return _is_sequence(item)
        if not all(map(_is_pair, item)):
            return False
    # Two steps look like two inputs and two outputs, so only the container types distinguish them.
    outer, inner = (isinstance(container, tuple) for container in (items[0], items[0][0]))
    if outer == inner:
        raise InputError("each trace could be two steps, or two inputs and two outputs: give inputs and outputs apart")
    return inner


def _expand_outputs(pairs: list[Any]) -> list[tuple[Any, list[Any]]]:
    """Return all outputs of each word, from pairs that give only the last one, as AALpy's RPNI takes them."""
    last = {tuple(word): output for word, output in pairs}
    try:
        return [
            (word, [last[tuple(word[:end])] for end in range(1, len(word))] + [out]) for word, out in pairs if len(word)
        ]
    except KeyError as error:
        message = f"there is no output for {error.args[0]!r}: give each word all its outputs, or list its prefixes too"
        raise InputError(message) from None


def _are_moore_steps(items: list[Any]) -> bool:
    """Whether each item is an initial output and then `(input, output)` steps, as AALpy writes a Moore trace."""
    if not all(_is_sequence(i) and len(i) and not _is_sequence(i[0]) and all(map(_is_pair, i[1:])) for i in items):
        return False
    # One step looks like a string and its two outputs, so again only the container types distinguish them.
    return any(len(item) != 2 for item in items) or (isinstance(items[0], list) and isinstance(items[0][1], tuple))


def normalize_traces(items: list[Any], labels: list[Any] | None, kind: str, has_split: bool) -> tuple[list[Any], str]:
    """Return the rows and the shape that `Sample.from_traces` takes, for a "mealy" or "moore" `kind`."""
    if not items:
        raise InputError("there is no trace")
    if labels is None and kind == "moore" and _are_moore_steps(items):
        return [(tuple(i for i, _ in steps), (first, *(o for _, o in steps))) for first, *steps in items], "outputs"
    if labels is None and _are_steps(items):
        return items, "steps"
    rows = items if labels is None else list(zip(items, labels, strict=True))
    if not all(map(_is_pair, rows)):
        raise InputError("expected pairs of a word and its outputs, or lists of (input, output) steps")
    if _is_sequence(rows[0][1]):
        return rows, "outputs"
    if kind == "moore":
        return rows, "label"
    are_strings = all(isinstance(part, str) for row in rows for part in row)
    has_all_outputs = are_strings and (has_split or all(len(word) == len(text) for word, text in rows))
    return rows if has_all_outputs else _expand_outputs(rows), "outputs"
