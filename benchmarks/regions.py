"""Regions: pixel accuracy and mean IoU on each set's test photos."""

import numpy as np
from harness import LABELLED, heading, parser, row, taught

from cbir.arrays import overlaps, resize_map
from cbir.recognition.labelled_set import open_set
from cbir.recognition.scoring import pixel_scores

if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    heading("Set", "Pixel accuracy", "Mean IoU")
    for name, folder in LABELLED.items():
        with taught(options, name) as photos:
            table = 0
            for photo in open_set(options.data / folder / "test"):
                seen = photos.describe(photo.data)
                guess = np.array([photo.names.index(r.label or "") for r in seen.regions])[seen.region_map]
                table += overlaps(photo.mask, resize_map(guess, photo.mask.shape), (len(photo.names),) * 2)
            row(name, *pixel_scores(table))
