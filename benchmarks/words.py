"""Words: regions and sketches from class names alone, search by text, and examples with embeddings."""

import numpy as np
from examples import average_precision, corel_precision, everything, group, holidays_precision
from harness import LABELLED, collection, heading, parser, row
from sketches import Trial, draw_sketches, mean_reciprocal_rank

from cbir.recognition.labelled_set import open_set

KINDS = {"foreground": ["person", "car", "bus", "bicycle", "boat", "animal"]}
COREL = [
    *("african people in a village", "a beach", "ancient buildings", "a bus", "a dinosaur"),
    *("an elephant", "a flower", "horses", "mountains", "food"),
]


def named(options, name):
    """Words are learnt among a set's training photos, without their masks. Then the test photos take their place."""
    folder = options.data / LABELLED[name]
    classes = open_set(folder / "train").names[1:]
    commands = [
        ["ingest", folder / "train/images"],
        ["words", "enable"],
        ["words", "keep", *(word for word in classes if word not in KINDS), "--replace"],
        *(["words", "keep", *KINDS[word], "--parent", word] for word in classes if word in KINDS),
        ["sources", "remove", folder / "train/images"],
        ["ingest", folder / "test/images"],
    ]
    return collection(options, f"{name} by words", *commands)


def with_words(options, name, folder):
    return collection(options, f"{name} with words", ["ingest", options.data / folder], ["words", "enable"])


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    heading("From class names alone", "Measured")
    for name in "Stanford", "MSRC":
        with named(options, name) as photos:
            test = options.data / LABELLED[name] / "test"
            row(f"{name}, pixel accuracy", photos.evaluate(test).pixel_accuracy)
            trial = Trial(photos, test)
            row(f"{name}, sketch MRR", mean_reciprocal_rank(trial.cbir, draw_sketches(trial.masks)))
    heading("With words on", "mAP")
    with with_words(options, "corel", "corel1k") as photos:
        rankings = [everything(photos, text=phrase) for phrase in COREL]
        found = [average_precision([group(hit) == n for hit in hits]) for n, hits in enumerate(rankings)]
        row("Corel by text", float(np.mean(found)))
        row("Corel by example", corel_precision(photos))
    with with_words(options, "holidays", "holidays") as photos:
        row("Holidays by example", holidays_precision(photos))
