"""The errors that users see. Each message is one line that names the cause."""


class RootPartError(Exception):
    """Something the user asked for cannot be done."""


class ReadError(RootPartError):
    """A file is missing, damaged, foreign or past a limit."""

    def __init__(self, file: object, cause: str) -> None:
        super().__init__(str(file), cause)
        self.file = str(file)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}"


class FormatError(RootPartError):
    """Data breaks a file format, or cannot be written in it. The caller knows which file."""
