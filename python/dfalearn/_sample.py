"""Labelled words from lists, frames and files."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from ._errors import InputError, reject_options
from ._frames import format_csv, format_head, include_index
from ._job import Running
from ._native import Automaton, Job, Sample, find_word_columns
from ._traces import has_outputs, normalize_traces
from ._words import Alphabet, Form, Path, as_list, is_frame

_OUTPUT_KINDS = ("mealy", "moore", "stochastic-mealy")
# The kinds of model whose words need no labels.
_UNLABELLED_KINDS = ("stochastic", "detector")

# The options of `Reading` that apply to a list, and the further ones that apply to a frame of words.
_LIST_OPTIONS = {"alphabet", "split", "conflicts", "positive_label", "negative_label"}
_COLUMN_OPTIONS = {"word_column", "label_column", "output_column", "clutter"}

_SIDE_NAMES = {True: "positive", False: "negative"}


class Reading(Running, total=False):
    """Options for reading words, besides those of `Running`.

    alphabet: The symbols in order, as a string of characters or a list of tokens; by default those in the words.
    split: What separates the symbols of a string: "space", "comma" or any text; by default each character is one,
        but for a stochastic model or a detector, strings that contain spaces are split there.
    conflicts: What to do with a word that has both labels: "refuse", "majority" or "drop".
    positive_label, negative_label: A label or a list of them, in place of 1/0, true/false, yes/no, +/-, accept/reject.
    format: A file's format, in place of the one that its extension or content shows.
    word_column, label_column: The columns of a frame or a table, by name. With label_column="none" all are positive.
    case_column, activity_column, time_column: The columns of an event log.
    case_pattern: A regular expression whose first group is the case of a line in a raw text log; by default inferred.
    case_timeout: The seconds of idle time after which an event starts a new case, whose name ends in "#2" and so on.
    end_time_column, tie_column: The end of each event's span, and a number that orders events with the same time.
    output_column: The column of outputs, for a Mealy machine.
    date_order: "day-first" or "month-first", for a log's dates.
    time_format: The form of a log's times, as for strptime, or "number".
    ties: The order of events with the same time: "file" or "reversed".
    classifier: What makes an event's symbol: a classifier of an XES log, or keys or columns between spaces.
    encoding: The encoding of a file, such as "windows-1252", in place of UTF-8.
    quotes: "multiline" lets a quoted cell run over lines that look like rows, and "none" makes quotes plain text.
    clutter: "keep" or "drop" what may be no data in a file: spaces around words, blank lines, remarks, units, totals.
    sheet: The sheet of a workbook, by name or by number from 1.
    """

    alphabet: Alphabet | None
    split: str | None
    conflicts: str | None
    positive_label: object
    negative_label: object
    format: str | None
    word_column: str | None
    label_column: str | None
    case_column: str | None
    case_pattern: str | None
    case_timeout: float | None
    activity_column: str | None
    time_column: str | None
    end_time_column: str | None
    tie_column: str | None
    output_column: str | None
    date_order: str | None
    time_format: str | None
    ties: str | None
    classifier: str | None
    encoding: str | None
    quotes: str | None
    clutter: str | None
    sheet: str | int | None


class SampleOptions(Reading, total=False):
    """`Reading`, with the options that the package itself passes to the compiled module."""

    kind: str | None
    model: Automaton | None
    noise: bool
    for_scoring: bool
    are_examples: bool


def _to_native_options(options: SampleOptions, form: Form) -> SampleOptions:
    """Return a copy of `options` with tokens and labels as text. The alphabet's tokens are registered in `form`."""
    options = options.copy()
    if (alphabet := options.get("alphabet")) is not None:
        options["alphabet"] = form.register_tokens(alphabet)
    for key in ("positive_label", "negative_label"):
        if (given := options.get(key)) is not None:
            options[key] = [str(label) for label in (given if isinstance(given, list | tuple | set) else [given])]
    if options.get("sheet") is not None:
        options["sheet"] = str(options["sheet"])
    return options


def _reject_reading(options: SampleOptions, names: Iterable[str], subject: str) -> None:
    reject_options(subject, **{name: options.get(name) for name in sorted(names)})


def _reject_file_options(options: SampleOptions, has_columns: bool) -> None:
    """Reject the options that apply neither to a list nor, if it `has_columns`, to a frame of words."""
    names = Reading.__optional_keys__ - Running.__optional_keys__ - _LIST_OPTIONS
    _reject_reading(options, names - _COLUMN_OPTIONS, "a frame of words" if has_columns else "a list")
    _reject_reading(options, () if has_columns else _COLUMN_OPTIONS, "a list")


def _select_columns(frame: Any, needs_labels: bool, options: SampleOptions) -> tuple[Any, Any, bool] | None:
    """Return a frame's words, its labels or outputs if any, and whether spaces split the words; `None` for a log."""
    found = find_word_columns(format_head(frame), needs_labels, options)
    if found is None:
        return None
    word, label, output, holds_tokens = found
    if output is not None and needs_labels:
        label, options["kind"] = output, options.get("kind") or "mealy"
    return frame[frame.columns[word]], None if label is None else frame[frame.columns[label]], holds_tokens


def _read_content(source: Any, options: SampleOptions) -> tuple[str, bytes]:
    """Return the name and content of an open file or a frame of events, and describe the content in `options`."""
    if is_frame(source):
        _reject_reading(options, ["format", "encoding", "quotes", "sheet"], "a frame")
        name, text = "frame.csv", format_csv(source)
        options.update({"quotes": "multiline", "clutter": options.get("clutter") or "keep"})
    else:
        name, text = str(getattr(source, "name", "file")), source.read()
    if not isinstance(text, str):
        return name, text
    _reject_reading(options, ["encoding"], "a file that is open in text mode")
    options["encoding"] = "utf-8"
    return name, text.encode()


def to_unlabelled_source(
    source: Any, reading: Reading, kind: str, form: Form
) -> tuple[Path | tuple[str, bytes], SampleOptions]:
    """Return the words or events of `source` as a file for a model of `kind` to classify, and its options."""
    options = _to_native_options({**reading, **SampleOptions(kind=kind)}, Form())
    _reject_reading(options, ["alphabet", "conflicts"], "classify")
    if isinstance(source, str | os.PathLike):
        return source, options
    source = include_index(source) if is_frame(source) else source
    columns = _select_columns(source, False, options) if is_frame(source) else None
    if columns is None and (is_frame(source) or hasattr(source, "read")):
        return _read_content(source, options), options
    _reject_file_options(options, columns is not None)
    _reject_reading(options, ["positive_label", "negative_label"], "words without labels")
    words = as_list(source if columns is None else columns[0], "words")
    if words and not any(isinstance(word, str) for word in words):
        _reject_reading(options, ["split"], "sequences of tokens")
    # The library rejects any item that is not a word.
    encoded = (form.encode(w) if isinstance(w, Iterable) and not isinstance(w, str) else w for w in words)
    content = "\n".join(json.dumps(word, default=float) for word in encoded).encode()
    return ("words.jsonl", content), {"kind": kind, "split": options.get("split")}


def build_sample(
    data: Any,
    labels: Any,
    options: SampleOptions,
    job: Job,
    sides: Sequence[tuple[Any, bool]] = (),
    output_form: Form | None = None,
) -> tuple[Sample, Form]:
    """Return one sample of `data` and of `sides`, which have one label each, and the form of its words.

    The sample is for a DFA unless `options` has a "kind". If that is `None`, it is inferred from the data. Strings
    split as they do for the option "model", whose outputs are named by `output_form`.
    """
    form = Form()
    form.outputs.names |= output_form.names if output_form else {}
    options = _to_native_options({"kind": "dfa", **options}, form)
    options["noise"] = options.get("noise") or str(options["kind"]).lower() in _UNLABELLED_KINDS
    sides = [(words, label) for words, label in sides if words is not None]
    parts = [*([] if data is None else [(data, None)]), *sides]
    if labels is not None and (data is None or isinstance(data, str | os.PathLike) or is_frame(data)):
        raise InputError("labels applies only to a list of words")
    columns, holds_tokens = None, False
    if is_frame(data) or hasattr(data, "read"):
        data = include_index(data) if is_frame(data) else data
        columns = _select_columns(data, True, options) if is_frame(data) else None
        if columns is None:
            reject_options("an event log or an open file", labels=labels, **{_SIDE_NAMES[y]: w for w, y in sides})
            return _with_file_form(Sample.parse(_read_content(data, options), options, job), form)
        data, labels, holds_tokens = columns
        if labels is None:
            data, sides = None, [(data, True), *sides]
    elif options.get("are_examples") and isinstance(data, str | os.PathLike):
        return _with_file_form(Sample.parse(data, options, job), form)
    # A string in `sides` is more likely a mistake for a list of words than a path.
    elif parts and all(isinstance(w, os.PathLike) or (w is data and isinstance(w, str)) for w, _ in parts):
        return _with_file_form(Sample.from_files(parts, options, job), form)
    elif any(isinstance(words, str | os.PathLike) for words, _ in parts):
        raise InputError("positive or negative must be a list of words, unless every input is a pathlib.Path")

    _reject_file_options(options, columns is not None)
    given = None if data is None else _to_words_and_labels(data, labels)
    kind = str(options["kind"]).lower()
    if given and given[1] is None and kind in _UNLABELLED_KINDS and not all(map(_is_labelled, given[0])):
        sides, given = [(given[0], True), *sides], None
    if given and not sides and (kind in _OUTPUT_KINDS or (kind == "none" and has_outputs(*given))):
        sample = _build_from_traces(given[0], given[1], holds_tokens, form, options, job)
    elif kind in _OUTPUT_KINDS:
        raise InputError(f"a {kind.title()} machine has outputs, and no positive or negative words")
    else:
        sample = _build_from_lists(given, sides, holds_tokens, form, options, job)
    form.check_tokens()
    form.outputs.check_tokens()
    return sample, form


def _build_from_traces(
    items: list[Any], labels: list[Any] | None, holds_tokens: bool, form: Form, options: SampleOptions, job: Job
) -> Sample:
    _reject_reading(options, ["positive_label", "negative_label"], "words with outputs")
    kind, has_split = (options["kind"] or "mealy").lower(), holds_tokens or options.get("split") is not None
    rows, shape = normalize_traces(items, labels, kind, has_split)
    form.container = tuple if shape == "steps" else Form.of_words(row[0] for row in rows).container
    if shape == "outputs":
        form.outputs.container = Form.of_words(row[1] for row in rows).container
    _choose_split(options, str in (form.container, form.outputs.container), holds_tokens)
    return Sample.from_traces(rows, shape, (form, form.outputs), options, job)


def _build_from_lists(
    labelled: tuple[list[Any], list[Any] | None] | None,
    sides: Sequence[tuple[Any, bool]],
    holds_tokens: bool,
    form: Form,
    options: SampleOptions,
    job: Job,
) -> Sample:
    lists: list[tuple[list[Any], list[Any] | bool | None]] = [labelled] if labelled else []
    lists += [(as_list(words, _SIDE_NAMES[label]), label) for words, label in sides]
    if not any(words for words, _ in lists):
        raise InputError("there is no labelled word")
    if labelled is None:
        _reject_reading(options, ["positive_label", "negative_label"], "words without labels")
        if options.get("model") is None and ([], True) in lists:
            raise InputError("positive is empty, so the model would reject every word")
    form.container = Form.of_words(chain.from_iterable(_iterate_words(*entry) for entry in lists)).container
    if form.container is str and str(options["kind"]).lower() in _UNLABELLED_KINDS:
        words = chain.from_iterable(_iterate_words(*entry) for entry in lists)
        holds_tokens = holds_tokens or (not _has_split_rule(options) and _infer_tokens(words, options["kind"], job))
    _choose_split(options, form.container is str, holds_tokens)
    return Sample.from_lists(lists, form, options, job)


def _infer_tokens(words: Iterable[Any], kind: str | None, job: Job) -> bool:
    """Return whether the strings among `words` would split at spaces as the lines of a file, for a model of `kind`."""
    lines = [" ".join(word.splitlines()) for word in islice(words, 1000) if isinstance(word, str) and word.strip()]
    options: SampleOptions = {"kind": kind, "format": "list", "clutter": "keep"}
    return bool(lines) and Sample.parse(("words", "\n".join(lines).encode()), options, job).separator() == " "


def _has_split_rule(options: SampleOptions) -> bool:
    return any(options.get(name) is not None for name in ("split", "alphabet", "model"))


def _choose_split(options: SampleOptions, has_strings: bool, holds_tokens: bool) -> None:
    """Split strings that hold tokens at spaces, unless `options` says how they split."""
    if not has_strings:
        _reject_reading(options, ["split"], "sequences of tokens")
    elif holds_tokens and not _has_split_rule(options):
        options["split"] = "space"


def _with_file_form(sample: Sample, form: Form) -> tuple[Sample, Form]:
    return sample, Form(tuple, form.names) if form.names else Form.of_file(sample.separator())


def _to_words_and_labels(data: Any, labels: Any) -> tuple[list[Any], list[Any] | None]:
    """Return words and their labels, or else pairs and `None`."""
    if labels is not None:
        words, labels = as_list(data, "words"), as_list(labels, "labels")
        if len(words) != len(labels):
            raise InputError(f"there are {len(words)} words but {len(labels)} labels")
        return words, labels
    if isinstance(data, Mapping):
        return list(data), list(data.values())
    return as_list(data, "data"), None


def _is_labelled(item: object) -> bool:
    """Whether this is a word and its label, and not a word of two tokens."""
    return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[1], bool)


def _iterate_words(items: list[Any], labels: object) -> Iterable[Any]:
    return items if labels is not None else (next(iter(pair), "") for pair in items if isinstance(pair, Iterable))
