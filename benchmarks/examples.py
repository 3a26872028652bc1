"""Search by example: mean average precision on Holidays and Corel."""

from pathlib import Path

import numpy as np
from harness import collection, heading, parser, row


def average_precision(hits, relevant):
    """`hits` marks the relevant results in rank order, and `relevant` counts all that exist."""
    ranks = np.flatnonzero(hits) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / relevant)


def number(photo):
    return int(Path(photo.path).stem)


def mean_average_precision(photos, is_query):
    """Photos whose numbers share their hundreds are relevant to each other."""
    everything = photos.gallery(count=10_000)
    precisions = []
    for query in filter(is_query, everything):
        hits = [hit for hit in photos.search(photo=query.id, top=len(everything)) if hit.id != query.id]
        relevant = [number(hit) // 100 == number(query) // 100 for hit in hits]
        precisions.append(average_precision(relevant, sum(relevant)))
    return 100 * float(np.mean(precisions))


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    heading("Set", "mAP")
    with collection(options, "holidays", ["ingest", options.data / "holidays"]) as photos:
        row("Holidays", mean_average_precision(photos, lambda photo: number(photo) % 100 == 0))
    with collection(options, "corel", ["ingest", options.data / "corel1k"]) as photos:
        row("Corel", mean_average_precision(photos, lambda photo: True))
