"""pandas and Polars frames. Neither library is imported."""

from collections.abc import Iterable
from typing import Any

# The number of rows from which the roles of a frame's columns are inferred.
_HEAD_ROW_COUNT = 200


def is_polars(frame: object) -> bool:
    """Return whether `frame` is a Polars frame."""
    return hasattr(frame, "write_csv")


def include_index(frame: Any) -> Any:
    """Return `frame` with the named levels of its index as columns. An unnamed index of times becomes "timestamp"."""
    if is_polars(frame):
        return frame
    if frame.index.names == [None] and frame.index.dtype.kind == "M":
        frame = frame.rename_axis("timestamp")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def format_head(frame: Any) -> list[list[str]]:
    """Return the header and the first rows as text. A list is bracketed, since text that looks like one is refused."""
    head = frame.head(_HEAD_ROW_COUNT)
    rows = head.rows() if is_polars(head) else head.itertuples(index=False, name=None)
    return [
        [f"<{cell}>" if isinstance(cell, Iterable) and not isinstance(cell, str) else str(cell) for cell in row]
        for row in (frame.columns, *rows)
    ]


def format_csv(frame: Any) -> str:
    """Return `frame` as CSV, whatever the types of its columns."""
    if not is_polars(frame):
        return str(frame.to_csv(index=False))
    for column in frame.get_columns():
        type_name = column.dtype.base_type().__name__
        if type_name == "Duration":
            frame = frame.with_columns(column.dt.total_nanoseconds() / 1e9)
        elif column.dtype.is_nested() or type_name in ("Binary", "Object"):
            cells = [None if cell is None else str(cell) for cell in column.to_list()]
            frame = frame.with_columns(type(column)(column.name, cells, dtype=str))
    return str(frame.write_csv())
