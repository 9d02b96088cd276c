"""Limits and progress for one call."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypedDict

from ._native import Job

_INITIAL_DELAY_SECONDS = 0.5
_REFRESH_SECONDS = 0.2


class Running(TypedDict, total=False):
    """Options of every long-running call.

    threads: How many to use; by default every core. Results do not depend on it.
    time_limit: The seconds after which a learner returns the best model so far.
    progress: Whether to show a line on standard error, by default in a terminal or a notebook.
        A function is called with `(stage, done, total)` instead, where `total` may be `None`.
    """

    threads: int | None
    time_limit: float | None
    progress: bool | Callable[[str, int, int | None], object] | None


class _ProgressLine:
    """Shows progress on one line of standard error."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.next_refresh = self.started + _INITIAL_DELAY_SECONDS
        self.width = 0

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if now >= self.next_refresh:
            self.next_refresh = now + _REFRESH_SECONDS
            amount = f"{done / total:.0%}" if total else f"{done:,}"
            text = f"{stage}: {amount} ({now - self.started:.0f} s)".ljust(self.width)
            self.width = len(text)
            print(f"\r{text}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.width:
            print(f"\r{' ' * self.width}\r", end="", file=sys.stderr, flush=True)


def _is_interactive() -> bool:
    return sys.stderr is not None and (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"))


@contextmanager
def start_job(options: Mapping[str, Any], allowed: Any = Running) -> Iterator[Job]:
    """Start a job. `options` may hold only the keys of the typed dictionary `allowed`."""
    for unknown in options.keys() - allowed.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {unknown!r}")
    progress, line = options.get("progress"), _ProgressLine()
    if not callable(progress):
        progress = line if (_is_interactive() if progress is None else progress) else None
    try:
        yield Job(options.get("threads"), options.get("time_limit"), progress)
    finally:
        line.clear()
