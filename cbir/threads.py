"""Use several cores for one job. NumPy and the database both let other threads run meanwhile."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

MOST_THREADS = 4  # More would mostly wait for the interpreter's lock.
FEWEST_ITEMS = 8  # For a thread to be worth waking.


_pool = ThreadPoolExecutor(MOST_THREADS - 1)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    return min(cores(), MOST_THREADS)


def side_by_side[Item](work: Callable[[Item], None], items: Sequence[Item]) -> None:
    """Do the work for each item. The caller takes part, so a busy pool never makes it wait."""
    left = iter(items)  # Shared: taking an item from it is atomic.

    def take_turns() -> None:
        for item in left:
            work(item)

    helpers = [_pool.submit(take_turns) for _ in range(min(threads(), len(items) // FEWEST_ITEMS) - 1)]
    take_turns()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
