"""Pattern names as people type them."""

import re
import unicodedata
from functools import lru_cache

from ..errors import BadInput

LONGEST = 60
REMEMBERED = 2**14  # Spellings. A library compares each of its names many times.
IRREGULAR = {
    "people": "person",
    "men": "man",
    "women": "woman",
    "children": "child",
    "geese": "goose",
    "mice": "mouse",
    "feet": "foot",
    "teeth": "tooth",
    "leaves": "leaf",
    "knives": "knife",
    "shelves": "shelf",
    "wolves": "wolf",
    "calves": "calf",
    "buses": "bus",
    "cacti": "cactus",
    "scarves": "scarf",
    "hooves": "hoof",
    "loaves": "loaf",
}


def tidy(name: str) -> str:
    """The name without invisible characters or spare spaces."""
    if name.isascii() and name.isprintable():
        return " ".join(name.split())
    shown = (
        c for c in unicodedata.normalize("NFKC", name) if c.isspace() or unicodedata.category(c)[0] != "C"
    )
    return " ".join("".join(shown).split())


def valid(name: str) -> str:
    """The tidied name, if a pattern can bear it."""
    name = tidy(name)
    if not 0 < len(name) <= LONGEST:
        raise BadInput(f"A pattern's name needs 1 to {LONGEST} characters, and this one has {len(name)}.")
    if name.casefold() == "unknown":
        raise BadInput("'unknown' is what a region with no pattern is called. Choose another name.")
    return name


@lru_cache(maxsize=REMEMBERED)
def folded(name: str) -> str:
    """What two spellings of one name share, whatever their case and spacing."""
    return tidy(name.replace("_", " ").replace("-", " ")).casefold()


@lru_cache(maxsize=REMEMBERED)
def stem(name: str) -> str:
    """What a name shares with its English plural."""
    start, space, word = folded(name).rpartition(" ")
    word = IRREGULAR.get(word) or re.sub(r"(?<=...)men$|shelves$", lambda end: IRREGULAR[end[0]], word)
    word = re.sub(r"(?<=.[^s])s$", "", word)
    return start + space + re.sub(r"(ie|y)$|(?<=[sxzho])e$", lambda end: "y" if end[1] else "", word)
