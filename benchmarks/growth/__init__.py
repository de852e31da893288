"""How processor time grows with the input. Each other module here generates programs of one family."""

from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    name: str
    size: int
    """The smaller of the two sizes. The other is ten times that."""
    program: Callable[[int], str]
    is_rejected: bool = False
