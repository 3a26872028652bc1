"""Tell glibc's allocator how arrays come and go here. Other systems' allocators are left as they are."""

import ctypes
import platform

TRIM_THRESHOLD, MMAP_THRESHOLD, ARENA_MAX = -1, -3, -8  # From malloc.h.

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def reuse_memory() -> None:
    """Keep freed memory for reuse, in few heaps. By default, each photo's arrays are unmapped and faulted in again."""
    if _glibc:
        for setting, value in (TRIM_THRESHOLD, 2**26), (MMAP_THRESHOLD, 2**25), (ARENA_MAX, 1):
            _glibc.mallopt(setting, value)


def return_memory() -> None:
    """Give freed memory back to the system. Loading a model frees a whole copy of its weights."""
    if _glibc:
        _glibc.malloc_trim(0)
