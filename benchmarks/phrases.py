"""How many of the phrases in phrases.tsv are read as they were meant, with words off. It needs no data."""

import re
from pathlib import Path

from harness import heading, row

from cbir.query.colours import is_colour
from cbir.query.request import Query
from cbir.query.understanding import Understanding, zone
from cbir.recognition.starter import starter_library

LINES = Path(__file__).with_suffix(".tsv").read_text().splitlines()
PHRASES = [line.split("\t") for line in LINES if not line.startswith("#")]
THING = re.compile(r"(\?)?(no |maybe )?(\d |many )?(small |large )?(.+?)(?: @(.+))?")
IMPLIED = {
    "on",
    "inside",
    "touching",
    "beside",
}  # These may be read into "in" or "near" without being asked for.
OPPOSITES = [{"left of", "right of"}, {"above", "below"}, {"behind", "in front of"}]


def faults(phrase, meaning, library):
    """Each way in which the reading departs from the meaning. An opposite starts with "!"."""
    read = Understanding(Query(relations=[phrase]), library, False, False).understood

    def label(name):
        return library.label(name) if library.members(name) else None

    unexplained, relations = list(read.sketch), []
    for clause in meaning.split("; "):
        if found := re.fullmatch(r"(.+) -(.+)- (.+)", clause):
            relations.append(found.groups())
            continue
        is_free, need, count, size, name, place = THING.fullmatch(clause).groups()
        colour, _, rest = name.partition(" ")
        colour, name = (colour, rest) if rest and is_colour(colour) and not label(name) else (None, name)
        if name != "empty" and not label(name):
            continue
        same = [one for one in unexplained if one.label == label(name)]
        if not same:
            yield from [] if is_free else [f"no {clause}"]
            continue
        unexplained.remove(one := same[0])
        need = {"no ": "forbidden", "maybe ": "optional"}.get(
            need, "forbidden" if name == "empty" else "required"
        )
        counts = "many " if one.or_more else f"{one.count} " if one.count else None
        if (need == "forbidden") != (one.need == "forbidden"):
            yield f"! {clause}"
        elif place and one.box and {place, "left", "right"} == {"left", "right"} and one.box != zone(place):
            yield f"{'! ' * (one.box[0] + zone(place)[0] == 0.5)}{clause}"
        elif (
            not is_free
            and (one.need, counts, one.size, one.box)
            != (
                need,
                count,
                size and size.strip(),
                place and zone(place),
            )
        ) or (colour and colour not in (one.colour or "")):
            yield clause
    yield from (f"invented {one.label}" for one in unexplained)

    def is_it(number, names):
        found = read.sketch[number].label or ""
        return any(found == label(name) or found.endswith(name) for name in names.split("/"))

    extra = list(read.relations)
    for subject, relation, other in relations:
        if all(any(map(label, names.split("/"))) for names in (subject, other)):
            same = [one for one in extra if is_it(one.subject, subject) and is_it(one.object, other)]
            if relation in ("touching", "beside"):
                same += [one for one in extra if is_it(one.object, subject) and is_it(one.subject, other)]
            extra = [one for one in extra if one not in same]
            if relation not in [one.relation for one in same]:
                is_opposite = any({relation, one.relation} in OPPOSITES for one in same)
                yield f"{'! ' * is_opposite}{subject} {relation} {other}"
    yield from (f"invented {one.relation}" for one in extra if one.relation not in IMPLIED)


def judged(phrases):
    library = starter_library("dinov2")
    return {phrase: list(faults(phrase, meaning, library)) for phrase, meaning in phrases}


if __name__ == "__main__":
    heading("Phrases", "Read as meant, of 100", "Read as their opposite")
    for title, some in ("Built on", PHRASES[:100]), ("Held out", PHRASES[100:]):
        found = judged(some).values()
        row(title, sum(not one for one in found), sum(any(fault[0] == "!" for fault in one) for one in found))
