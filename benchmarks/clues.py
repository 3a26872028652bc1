"""Clues together, on COCO: captions with sketches, phrases, counts, absent things, and marks."""

import json
from collections import Counter

import numpy as np
from everyday import Trial, coco, draw_sketches, visible
from harness import heading, parser, row

from cbir.query import GOOD

# A model chose these nouns. No caption of either split has one.
ABSENT = """toucan walrus koala kangaroo octopus jellyfish scorpion flamingo peacock gorilla crocodile dolphin
hedgehog armadillo chameleon lobster seahorse moose porcupine squirrel volcano igloo pyramid glacier geyser submarine
spaceship astronaut telescope microscope saxophone accordion harp trombone bagpipes typewriter anvil chainsaw cannon
tractor hovercraft zeppelin roulette stethoscope wheelbarrow scarecrow mummy pagoda sundial totem""".split()  # noqa: SIM905
NONSENSE = "asdfgh qwerty xkcdvb zzzzzz lorem mnbvcx jjkkll blorf trzpq uiophj".split()  # noqa: SIM905
COUNTED, LEAST_COUNTED = {2: "two", 3: "three"}, 10
PLURALS = {"person": "people", "sheep": "sheep", "skis": "skis", "knife": "knives"}
SHOWN = 10


def captioned(trial, folder):
    """Each photo's first caption."""
    captions = json.loads((folder / "captions.json").read_text())
    return {photo: captions[stem][0] for photo, stem in enumerate(trial.stems) if stem in captions}


def captions_and_sketches(trial, captions):
    for title, most, blur in ("sketch", 4, 1), ("loose sketch", 2, 2):
        drawn = [pair for pair in draw_sketches(trial.truths, most, blur) if pair[0] in captions]
        if most == 4:
            row(
                "The caption alone, of the photos with a sketch",
                trial.mrr((n, {"text": captions[n]}) for n, _ in drawn),
            )
        both = ((photo, {"text": captions[photo], "sketch": trial.drawn(sketch)}) for photo, sketch in drawn)
        row(f"With its {title}", trial.mrr(both))


def counts(trial):
    held, precisions = [Counter(kind for kind, _ in visible(boxes)) for boxes in trial.truths], []
    for kind, name in enumerate(trial.names):
        for number, word in COUNTED.items():
            is_right = np.array([one[kind] == number for one in held])
            if is_right.sum() >= LEAST_COUNTED:
                phrase = f"{word} {PLURALS.get(name, name + ('es' if name[-1] in 'sh' else 's'))}"
                precisions.append(is_right[np.argsort(-trial.scores(SHOWN, relations=phrase))[:SHOWN]].mean())
    return f"{np.mean(precisions):.2f} ({len(precisions)} queries)"


def absent_things(trial, field):
    """The good hits for what no photo shows, and the share of the right photos that are good for what some do."""

    def is_good(words):
        return trial.scores(len(trial.number), min_score=GOOD, **{field: words}) >= GOOD

    false = np.mean([is_good(words).sum() for words in ABSENT + NONSENSE])
    found = np.mean([is_good(trial.names[kind])[shows].mean() for kind, (shows, _) in trial.holders.items()])
    return f"{false:.2f}; {found:.0%}"


def queries_of_each_kind(trial, kind, with_text):
    """A class by name, by a sketch, by a photo of it, by that photo's object, and by text."""
    shows, name = trial.holders[kind][0], trial.names[kind]
    source = int(np.flatnonzero(shows)[0])
    photo, box = list(trial.number)[source], dict(trial.truths[source][::-1])[kind].clip(0, 1).tolist()
    queries = {
        "phrase": {"relations": name},
        "sketch": {"sketch": [{"label": name, "box": box}]},
        "example": {"photo": photo},
        "object": {"photo": photo, "box": box},
    }
    return queries | ({"text": {"text": name}} if with_text else {})


def marks(trial, with_text):
    """The first wrong hit is marked, or the first five hits are. Marked photos are left out before and after."""
    found = {}
    for kind, (shows, counted) in trial.holders.items():
        for title, query in queries_of_each_kind(trial, kind, with_text).items():

            def ranking(query=query, counted=counted, **marked):
                scores = trial.scores(40, **query, **marked)
                return [photo for photo in np.argsort(-scores)[:40] if scores[photo] and counted[photo]]

            first, ids = ranking(), list(trial.number)
            wrong = [photo for photo in first[:SHOWN] if not shows[photo]][:1]
            for count, marked in (1, wrong), (5, first[:5]):
                if marked:
                    sides = {
                        side: [ids[n] for n in marked if shows[n] == (side == "right")]
                        for side in ("right", "wrong")
                    }
                    both = ([n for n in one if n not in marked][:SHOWN] for one in (first, ranking(**sides)))
                    found.setdefault((title, count), []).append([shows[one].sum() / SHOWN for one in both])
    for title in dict.fromkeys(title for title, _ in found):
        row(title, *("{:.3f} → {:.3f}".format(*np.mean(found[title, count], axis=0)) for count in (1, 5)))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--split", default="test", choices=["train", "test"])
    options = arguments.parse_args()
    folder = options.data / "coco" / options.split
    for with_words in True, False:
        with coco(options, with_words, options.split) as photos:
            trial = Trial(photos, folder)
            captions = captioned(trial, folder)
            heading("Words on" if with_words else "Words off", "Measured")
            if with_words:
                captions_and_sketches(trial, captions)
                row("Every caption as a text", trial.mrr((n, {"text": one}) for n, one in captions.items()))
                row("Absent things, as texts", absent_things(trial, "text"))
            row(
                "Every caption as a phrase", trial.mrr((n, {"relations": one}) for n, one in captions.items())
            )
            row("Absent things, as phrases", absent_things(trial, "relations"))
            row("Counts, precision@10", counts(trial))
            heading("Precision@10", "One wrong mark", "Five marks")
            marks(trial, with_words)
