"""Cut a phrase into tokens: the library's names, colours, the closed classes of English, and all other words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..recognition.library import Library
from ..recognition.names import folded, stem
from ..recognition.words import broader_name
from .colours import WORDS, is_colour
from .wordings import CLASSES, Tag

LONGEST = 9  # Words in one token.
WORD = re.compile(r"#?\w+(?:'t\b)?|'s\b|\S")
WORDINGS = re.compile("|".join(f"({'|'.join(wordings)})" for _, _, wordings in CLASSES))
NOUN_PHRASE = {"article", "number", "size", "colour", "word", "name"}


@dataclass(frozen=True)
class Token:
    tag: Tag
    text: str
    value: str = ""  # What it means. For a name that the library lacks, that is a broader one.

    @property
    def is_plural(self) -> bool:
        return stem(self.text) != self.text and stem(self.text) != stem(self.text + "s")


END = Token("stop", "")


def tokens(phrase: str, library: Library) -> list[Token]:
    marked = re.sub(r"(?<!\S)-(?=[^\W\d])", "no ", re.sub(r"[\r\n、，。]+", ",", phrase))  # noqa: RUF001
    text = folded(marked).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if library.members(text):  # A pattern may well be called "top" or "left".
        return [Token("name", text)]
    found, is_singular = [END, *_longest_matches(text, library), END], False
    for place in range(1, len(found) - 1):
        token = found[place]
        tag = _tag_in_context(found[place - 1], token, found[place + 1], library)
        if tag == found[place - 1].tag == "name" and is_singular and token.is_plural:  # A woman smiles.
            tag = "word"
        is_singular = token.text in ("a", "an") or (
            is_singular and tag in NOUN_PHRASE - {"article", "number"}
        )
        found[place] = token if tag == token.tag else Token(tag, token.text)
    return found[1:-1]


def spelt(words: Iterable[str]) -> str:
    """The texts of tokens as a phrase again."""
    return re.sub(r" (?=[,;.:!?)]|'s)", "", " ".join(words)).lstrip(",; ")


def _longest_matches(text: str, library: Library) -> Iterator[Token]:
    words, place = list(WORD.finditer(text)), 0
    while place < len(words):
        for count in range(min(LONGEST, len(words) - place), 0, -1):
            span = text[words[place].start() : words[place + count - 1].end()]
            if token := _token(span, library) or (count == 1 and Token("word", span)):
                yield token
                place += count
                break


def _token(span: str, library: Library) -> Token | None:
    if (match := WORDINGS.fullmatch(span)) and match.lastindex:
        tag, value, _ = CLASSES[match.lastindex - 1]
        return Token(tag, span, value)
    if library.members(span):
        return Token("name", span)
    joined = span.replace(" ", "")  # People write "skate board" and "hotdog".
    spellings = (
        [joined] if span.count(" ") == 1 else [f"{span[:n]} {span[n:]}" for n in range(3, len(span) - 2)]
    )
    if (
        span.count(" ") < 2
        and len(span) < 20
        and (spelling := next(filter(library.members, spellings), None))
    ):
        return Token("name", spelling)
    if is_colour(span):
        return Token("colour", span)
    return Token("name", span, kind) if (kind := broader_name(span, library)) else None


def _tag_in_context(before: Token, token: Token, after: Token, library: Library) -> Tag:
    """Many words are of two classes, and their neighbours say which."""
    if token.tag == "name":
        if token.text in WORDS and (after.tag in ("name", "colour") or before.value == "is"):
            return "colour"  # An orange bus.
        follows_noun = before.tag == "name" and not (before.text in WORDS and after.tag == "name")
        is_inflected = token.text.endswith("ing") or (
            token.is_plural != before.is_plural and after.tag == "name"
        )
        is_verb = follows_noun and (after.tag == "article" or is_inflected)  # A man watches the game.
        return "word" if is_verb or before.text == "to" else "name"
    if token.tag == "pronoun" and token.text == "her" and after.tag in NOUN_PHRASE - {"article"}:
        return "article"
    if token.tag in ("place", "filler") and " " not in token.text:
        if (
            before.tag in ("article", "colour", "word")
            and before.text != "the"
            and library.members(token.text)
        ):
            return "name" if token.tag == "place" or before.tag != "word" else "filler"  # A red top.
        if token.tag == "place" and (after.tag == "relation" or token.text in ("upper", "lower")):
            return "word"  # A bag left on a bench.
    return token.tag
