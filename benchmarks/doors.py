"""LabelMeFacade's true doors and windows, told apart by Jaworska's features alone, with equal and learnt weights."""

import numpy as np
from harness import heading, parser, row
from PIL import Image
from skimage.measure import label

from cbir.analysis.analyse import describe
from cbir.analysis.decode import decode
from cbir.analysis.features import NAMES
from cbir.arrays import resize_map
from cbir.recognition.distance import Prototypes
from cbir.recognition.fitting import fit, mean_features
from cbir.recognition.labelled_set import open_set

KINDS = ["door", "window"]
FEWEST_PIXELS = 12  # At half the photo's resolution.


def true_regions(folder):
    """The features of each connected door or window of the masks, and a column for each kind."""
    features, kinds = [], []
    for photo in open_set(folder):
        rows, columns = (side // 2 for side in photo.mask.shape)
        mask = resize_map(photo.mask, (rows, columns))
        numbers = [photo.names.index(kind) for kind in KINDS]
        parts = label(mask * np.isin(mask, numbers), connectivity=1)
        picture = decode(photo.data, 2000).pixels.resize((2 * columns, 2 * rows), Image.Resampling.BICUBIC)
        kept = np.flatnonzero(np.bincount(parts.ravel())[1:] >= FEWEST_PIXELS) + 1
        features.append(
            describe(parts, np.asarray(picture.reduce(2)) / 255, np.asarray(picture.convert("L")) / 255)[kept]
        )
        kinds.append(mask.ravel()[np.unique(parts, return_index=True)[1][kept], None] == numbers)
    return np.concatenate(features).astype(np.float32), np.concatenate(kinds)


def balanced_error(prototypes, features, kinds):
    nearest = prototypes.possibility(features, np.zeros((len(features), 1))).argmax(axis=1)
    return float(100 * np.mean([np.mean(nearest[kinds[:, kind]] != kind) for kind in range(len(KINDS))]))


if __name__ == "__main__":
    data = parser(__doc__).parse_args().data / "labelmefacade"
    (features, kinds), test = true_regions(data / "train"), true_regions(data / "test")
    none, alike = np.zeros(len(KINDS)), np.full((len(KINDS), len(NAMES)), 1 / len(NAMES))
    equal = Prototypes(mean_features(features, kinds), alike, none[:, None], none, none, none)
    # Each region counts as a tenth of a photo, and both kinds count alike, as they do in the error.
    learnt = fit(features, np.zeros((len(features), 1)), np.pad(kinds, ((0, 0), (1, 0))) / 10, balance=1)
    heading("Weights", f"Balanced error on {test[1][:, 0].sum()} doors and {test[1][:, 1].sum()} windows")
    row("equal", balanced_error(equal, *test))
    row("learnt", balanced_error(learnt, *test))
