"""The exceptions. A file that cannot be read or written raises the usual `OSError`."""


class Error(Exception):
    """The base of this package's exceptions."""


class InputError(Error, ValueError):
    """A word, file or option is malformed, or past a limit. `file` and `line` give its location, if known."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.file = file
        self.line = line


class TeacherError(Error):
    """The teacher gave no answer, or an inconsistent one."""


class StoppedError(Error):
    """A limit was reached before there was anything to return."""


def reject_options(subject: str, /, **options: object) -> None:
    """Raise `InputError` if any of `options`, which do not apply to `subject`, is not `None`."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name} does not apply to {subject}")
