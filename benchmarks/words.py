"""Words: search by text, and examples with image embeddings."""

import numpy as np
from examples import average_precision, corel_precision, everything, group, holidays_precision
from harness import collection, heading, parser, row

COREL = [
    *("african people in a village", "a beach", "ancient buildings", "a bus", "a dinosaur"),
    *("an elephant", "a flower", "horses", "mountains", "food"),
]


def with_words(options, name, folder):
    return collection(options, f"{name} with words", ["ingest", options.data / folder], ["words", "enable"])


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    heading("With words on", "mAP")
    with with_words(options, "corel", "corel1k") as photos:
        rankings = [everything(photos, text=phrase) for phrase in COREL]
        found = [average_precision([group(hit) == n for hit in hits]) for n, hits in enumerate(rankings)]
        row("Corel by text", float(np.mean(found)))
        row("Corel by example", corel_precision(photos))
    with with_words(options, "holidays", "holidays") as photos:
        row("Holidays by example", holidays_precision(photos))
