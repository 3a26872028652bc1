"""What a collection's regions say about its patterns: which are missing, and what tells them apart."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from ..analysis.features import NAMES
from ..arrays import Array, unit

APART = 0.58  # The mean cosine distance above which two clusters of regions stay apart.
FEWEST_PHOTOS = 3
EXAMPLES = 8
TREE_DEPTH = 4


def unknown_groups(embeddings: Array, photo: Array) -> list[tuple[int, list[Array]]]:
    """Jaworska's "a new class is needed": average-linkage clusters of the regions that no pattern is near.

    `embeddings` is (regions, width), and `photo` says which photo each row is from. For each cluster, largest
    first, it gives the number of photos, and its rows in each of the photos that are nearest its centre.
    """
    if len(embeddings) < FEWEST_PHOTOS:
        return []
    numbers, groups = fcluster(linkage(embeddings, "average", "cosine"), APART, "distance"), []
    for number in np.flatnonzero(np.bincount(numbers) >= FEWEST_PHOTOS):
        rows = np.flatnonzero(numbers == number)
        rows = rows[np.argsort(-embeddings[rows] @ unit(embeddings[rows].sum(axis=0)))]
        firsts = np.sort(np.unique(photo[rows], return_index=True)[1])
        if len(firsts) >= FEWEST_PHOTOS:
            groups.append(
                (len(firsts), [rows[photo[rows] == photo[rows[first]]] for first in firsts[:EXAMPLES]])
            )
    return sorted(groups, key=lambda group: -group[0])


def classification_tree(features: Array, labels: Sequence[str]) -> str:
    """A tree that tells labels apart by the named features, as text, and the features that it leans on."""
    from sklearn.tree import DecisionTreeClassifier, export_text

    tree = DecisionTreeClassifier(
        criterion="entropy",
        max_depth=TREE_DEPTH,
        min_impurity_decrease=0.02,
        class_weight="balanced",
        random_state=0,
    ).fit(features, labels)
    shares = sorted(zip(tree.feature_importances_, NAMES, strict=True), reverse=True)
    telling = ", ".join(f"{name} {share:.0%}" for share, name in shares if share > 0) or "none"
    return f"{export_text(tree, feature_names=NAMES)}\nTelling features: {telling}"
