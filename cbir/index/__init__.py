"""Posting lists and binary codes: a cache of the database, from which every photo's cost is bounded or estimated."""

BLOCK = 8192  # Ids that are read and cached together. The function `restamp` in sql/migrations has this number too.
