"""Rebuild the detector and its vocabulary in cbir/starter. It takes 12 GB of memory, and over an hour on two cores.

    pip install torch transformers
    python scripts/build_detector.py DATA VOC2007 CACHE

DATA holds the public sets, and VOC2007 the JPEGImages, Annotations and SegmentationObject of PASCAL VOC 2007. Each
step's result is kept in the folder CACHE: delete its file and those after it to run it again. Stored detections
depend on these weights, so new ones need a migration that empties `detection.records`.
"""

from detector.adapter import fit_adapter
from detector.locator import fit_locator
from detector.namer import fit_namer, proposals
from detector.photos import cached
from detector.shipping import ship_names
from detector.targets import targets
from detector.teachers import owl_boxes, siglip_images, siglip_texts
from detector.training import ship
from detector.tuning import tune
from detector.views import views

if __name__ == "__main__":
    for step in owl_boxes, siglip_images, siglip_texts:
        step()
    by_photo = dict(enumerate(targets()))
    ship("locator", cached("locator", lambda: fit_locator(views(), by_photo)))
    proposed = cached("proposals", lambda: proposals(views(), by_photo))
    namer, names = cached("namer", lambda: fit_namer(proposed, by_photo))
    ship("namer", namer)
    ship_names(*names)
    tune()
    fit_adapter()
