"""Keep terminal escapes out of all that a command prints, whichever module or library prints it."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterable
from typing import Any, BinaryIO, TextIO

from .terminal import printable

# How progress bars redraw: they start a write with a carriage return, and move up in a write of its own.
REDRAW = re.compile(r"\r|(\x1b\[A)+\Z")


def escape_output() -> None:
    """From now on, show control characters on standard output and error as `\\x1b` and the like."""
    os.environ["PYTHON_COLORS"] = "0"  # Python colours tracebacks, and those escapes would show too.
    for name in "stdout", "stderr":
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):  # It is None if closed at the start.
            # Click takes ASCII for a mistake, and would write UTF-8 straight to the bytes, past the escaping.
            is_ascii = codecs.lookup(stream.encoding).name == "ascii"
            stream.reconfigure(encoding="utf-8" if is_ascii else None, errors="backslashreplace")
            setattr(sys, name, EscapedText(stream))


def escaped(text: str) -> str:
    """As `printable`, but with line breaks and tabs left alone."""
    return re.sub(r"[^\n\t -~]+", lambda odd: printable(odd[0]), text)


class EscapedText:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        kept = redraw.end() if (redraw := REDRAW.match(text)) else 0
        self._stream.write(text[:kept] + escaped(text[kept:]))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    @property
    def buffer(self) -> BinaryIO | EscapedBytes:
        """Bytes, such as the paths of `--paths`, reach a pipe or a file exactly. Only a terminal's are escaped."""
        return EscapedBytes(self._stream.buffer) if self._stream.isatty() else self._stream.buffer


class EscapedBytes:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, data: bytes) -> int:
        self._stream.write(os.fsencode(escaped(os.fsdecode(data))))
        return len(data)
