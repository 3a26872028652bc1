"""Posting lists and binary codes: a cache of the database, from which every photo's cost is bounded or estimated."""

import numpy as np

from ..recognition.facts import UNARY, facts_type

BLOCK = 8192  # Ids that are read and cached together. The function `restamp` in sql/migrations has this number too.
# A photo, counted from its block's first id, and those facts of one of its objects that bound the photo's cost.
POSTING = np.dtype([("photo", "<u2"), *((name, facts_type(1)[name]) for name in UNARY)])
