"""Compile the few loops that NumPy can't express. Numba keeps the machine code on disk after the first run."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Other threads run meanwhile. Callees belong in the same file: Numba notices changes to that one only."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
