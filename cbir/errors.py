"""The errors that users see. Each message names the cause and the next step."""


class CbirError(Exception):
    """Something that the user can put right."""

    def __init__(self, message: str, in_terminal: str = "") -> None:
        """`in_terminal` is advice that is of no use in a browser."""
        super().__init__(message, in_terminal)
        self.message = message

    def __str__(self) -> str:
        return " ".join(filter(None, self.args))


class BadInput(CbirError, ValueError):
    """A query, file or setting that can't be used as it stands."""


class Unreadable(BadInput):
    """Bytes that are not a picture that cbir can decode."""


class NotFound(BadInput):
    """A photo, pattern or source that the collection doesn't hold."""


class DatabaseAway(CbirError):
    """The database can't be reached just now."""


def not_text(error: UnicodeEncodeError) -> BadInput:
    """For a user's text with a lone surrogate, which is how Python holds a byte that isn't UTF-8."""
    piece = error.object[max(0, error.start - 20) : error.end + 20]
    return BadInput(f"{piece!r} holds a character that is not valid Unicode. Write the text in UTF-8.")
