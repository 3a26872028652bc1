"""Tell glibc's allocator how arrays come and go here. Other systems' allocators are left as they are."""

import ctypes
import platform

TRIM_THRESHOLD, MMAP_THRESHOLD, ARENA_MAX = -1, -3, -8  # From malloc.h.

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def reuse_memory() -> None:
    """By default it hands each photo's arrays back, and faults them in again; and keeps a heap for each thread."""
    if _glibc:
        for setting, value in (TRIM_THRESHOLD, 2**26), (MMAP_THRESHOLD, 2**25), (ARENA_MAX, 1):
            _glibc.mallopt(setting, value)


def return_memory() -> None:
    """After loading a model, which leaves a copy of its weights free but held."""
    if _glibc:
        _glibc.malloc_trim(0)
