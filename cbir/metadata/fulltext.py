"""Words for Postgres's text search. They are cut and folded here, so that the server's locale plays no part."""

import re
import unicodedata
from collections.abc import Iterable

from ..recognition.names import folded, stem

UNSPACED = (
    "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # In Thai, Japanese and Chinese, each character is a word.
)
WORD = re.compile(rf"\d+|[{UNSPACED}]|[^\W\d_{UNSPACED}]+")


def lexemes(text: str) -> list[str]:
    """Without case, accents or plural endings. "DSCN0010" is two."""
    return [stem(word) for word in WORD.findall(_unaccented(text))]


def document(texts: Iterable[str]) -> str:
    return " ".join(word for text in texts for word in lexemes(text))


def tsquery(text: str, weight: str = "ABCD") -> str:
    """For the lexemes of each of its words in a row, in the parts of a document that have this weight."""
    words = (" <-> ".join(f"'{one}':{weight}" for one in lexemes(word)) for word in text.split())
    return " & ".join(filter(None, words))


def filter_key(kind: str, name: str) -> str:
    """What a keyword or a person is found by, in any case and with or without accents."""
    return f"{kind}:{folded(_unaccented(name))}"


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
