"""The formats of the columns of a table, and the cells of another table that violate them."""

import json
import os
from dataclasses import asdict, dataclass
from typing import Any, Unpack

from . import _native
from ._frames import format_csv, is_polars
from ._job import Running, start_job
from ._words import Path


@dataclass
class ColumnProfile:
    """The format of one column.

    expression: What each value must match in full. `None` allows any value.
    missing_values: The texts that denote a missing value. A null in a frame is "".
    outlier_count: The number of rows that do not match `expression`.
    trusted: Whether the format is likely to hold for the next rows. False for a short, sorted or drifting column.
    """

    expression: str | None
    missing_values: list[str]
    missing_count: int
    outlier_count: int
    trusted: bool


@dataclass(frozen=True)
class Violation:
    """A cell that violates its column's profile.

    row: The number of its row, from 1.
    line: The line on which that row starts, in the file or in the frame's CSV.
    kind: "format", or "missing" for a missing value that the column does not allow.
    """

    row: int
    line: int
    column: str
    value: str
    kind: str


@dataclass
class Profile:
    """The result of `profile`, with the columns by name."""

    row_count: int
    columns: dict[str, ColumnProfile]

    @classmethod
    def load(cls, path: Path) -> "Profile":
        """Read a file that `save` or the command wrote."""
        return cls._from_json(_native.load_profile(path))

    def save(self, path: Path) -> None:
        """Write the profile as JSON."""
        _native.save_profile(self._to_json(), path)

    def validate(self, table: Any, **running: Unpack[Running]) -> list[Violation]:
        """Return the cells of `table`, a frame or the path of a CSV or TSV file, that violate the profile."""
        with start_job(running) as job:
            violations = _native.validate_table(self._to_json(), _to_source(table), job)
        return [Violation(**fields) for fields in json.loads(violations)]

    @classmethod
    def _from_json(cls, text: str) -> "Profile":
        fields = json.loads(text)
        names = [column.pop("name") for column in fields["columns"]]
        columns = [ColumnProfile(**column) for column in fields["columns"]]
        return cls(fields["row_count"], dict(zip(names, columns, strict=True)))

    def _to_json(self) -> str:
        columns = [{"name": name, **asdict(column)} for name, column in self.columns.items()]
        return json.dumps({"format": "dfalearn-profile", "version": 1, "row_count": self.row_count, "columns": columns})


def _to_source(table: Any) -> bytes | Path:
    """Return the path of `table`, or the CSV of a frame."""
    if isinstance(table, str | os.PathLike):
        return table
    if not is_polars(table) and not hasattr(table, "convert_dtypes"):
        raise TypeError(f"expected a path or a pandas or Polars frame, not {type(table).__name__}")
    # pandas turns a column of integers into floats if it has a null, and would write 7 as 7.0.
    return format_csv(table if is_polars(table) else _restore_integers(table)).encode()


def _restore_integers(frame: Any) -> Any:
    """Return `frame` with nullable integers in each column of floats that has a null and only whole numbers."""
    names = [name for name, column in frame.items() if column.dtype.kind == "f" and column.hasnans]
    return frame.astype(dict(frame[names].convert_dtypes().dtypes)) if names else frame


def profile(table: Any, **running: Unpack[Running]) -> Profile:
    """Learn the format and the missing values of every column of `table`, a frame or the path of a CSV or TSV file."""
    with start_job(running) as job:
        return Profile._from_json(_native.learn_profile(_to_source(table), job))
