"""How much a file may ask for. Each limit is far above any real place."""

from ..errors import FormatError

FILE_BYTES = 512 << 20
UNPACKED_BYTES = 1024 << 20
INSTANCES = 2_000_000
NESTING = 1_000
#: A model at the limit must still fit once it is in a Workspace, and its parts have joints.
_SPARE_LEVELS = 24
#: XML only: the properties of a class count again for each different set that its instances have.
COLUMNS = 1_000_000
#: XML only: tags and character references. Studio's XML of `FILE_BYTES` has about half as many.
MARKS = 50_000_000


def check_instances(count: int) -> None:
    if count > INSTANCES:
        raise FormatError(f"it has more than the limit of {INSTANCES:,} instances")


def check_nesting(depth: int) -> None:
    if depth > NESTING + _SPARE_LEVELS:
        raise FormatError(f"its instances nest deeper than the limit of {NESTING:,} levels")


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise FormatError(f"it has more than the limit of {COLUMNS:,} different properties")


def check_marks(count: int) -> None:
    if count > MARKS:
        raise FormatError(f"it has more than the limit of {MARKS:,} XML tags and references")


def check_unpacked(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise FormatError(f"it unpacks to more than the limit of {UNPACKED_BYTES >> 20:,} MiB")
