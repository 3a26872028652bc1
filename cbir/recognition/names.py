"""Pattern names as people type them."""

import re
import unicodedata
from functools import lru_cache

from ..errors import BadInput

LONGEST = 60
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
}


def tidy(name: str) -> str:
    """The name without invisible characters or spare spaces."""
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


def folded(name: str) -> str:
    """What two spellings of one name share, whatever their case and spacing."""
    return tidy(name.replace("_", " ").replace("-", " ")).casefold()


@lru_cache(maxsize=4096)  # An edit compares each name of each rule.
def stem(name: str) -> str:
    """What a name shares with its English plural."""
    start, space, word = folded(name).rpartition(" ")
    word = IRREGULAR.get(word, word)
    word = re.sub(r"(?<=.[^s])s$", "", word)
    return start + space + re.sub(r"(ie|y)$|(?<=[sxzho])e$", lambda end: "i" if end[1] else "", word)
