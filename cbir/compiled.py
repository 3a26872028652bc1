"""Compile the few loops that NumPy can't express. Numba keeps the machine code on disk after the first run."""

from collections.abc import Callable
from typing import Any, cast

import numba


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Other threads run meanwhile. Callees belong in the same file: Numba notices changes to that one only."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
