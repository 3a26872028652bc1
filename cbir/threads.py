"""Use several cores for one job. NumPy and the database both let other threads run meanwhile."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

MOST_THREADS = 4  # More would mostly wait for the interpreter's lock.

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    return min(cores(), MOST_THREADS)


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The result for each item, in order."""
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(threads()) as pool:
        return list(pool.map(work, items))
