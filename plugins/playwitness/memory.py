"""Keeps a worker from staying as large as it has ever been."""

import ctypes
import platform


def give_back() -> None:
    """glibc keeps freed pictures for the thread that made them, until it is asked to let go."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
