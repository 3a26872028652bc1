"""How long jobs report: a step's name, how much is done, and out of how much."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]


def quietly(step: str, done: int, total: int) -> None:
    """Report nothing."""
